"""Start a course from a release, and take later releases into it."""
