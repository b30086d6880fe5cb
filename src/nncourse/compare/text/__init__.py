"""Columns of free text as inputs."""
