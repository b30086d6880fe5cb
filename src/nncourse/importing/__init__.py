"""Turn an nbgrader or otter assignment into an exercise."""
