"""What the command shares with the engine, and can import at once."""

MINUTES = 3.0
REPORT, SCORES, MODEL = "report.html", "scores.csv", "model.py"


class JobFailed(Exception):
    """A model could not be run, on data that had passed every check."""
