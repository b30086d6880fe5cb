"""The term: every exercise's marks, added up for each student."""
