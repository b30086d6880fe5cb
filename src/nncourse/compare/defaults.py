"""What both the command's help and the engine need to know."""

MINUTES = 3.0
REPORT, SCORES, MODEL = "report.html", "scores.csv", "model.py"
