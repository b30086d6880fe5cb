"""`nncourse mark`: the page on which a person marks, one task at a time."""
