"""A table as a subject for the engine: its inputs, its leaks, and how model.py reads it."""
