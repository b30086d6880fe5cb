"""A folder of pictures as a problem, and the families that learn from it."""
