"""Time `nncourse mark` on a simulated class, each of whom has a written answer and a plot.

python benchmarks/marking.py --students 1200
"""

import base64
import html
import json
import random
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from urllib.request import Request, urlopen

import click
from near_identical import honest
from timing import BIN, seconds_for

from nncourse.classroom.hand_marks import Entry, HandMarks
from nncourse.course import STYLE, installed_course

WRITTEN_TASK = """
## Task 7: Explain

Say why the loss rose.

```{raw-cell}
:tags: [stub, manual]
:points: 4

*Write here.*
```
"""
PLOT_BYTES = 30_000


def make_class(root: Path, students: int) -> None:
    """Their code is the same, so only one notebook has to be run."""
    for name in ("_config.yml", "_toc.yml", STYLE, "data/penguins.csv", "solutions/01-neuron.md"):
        (root / name).parent.mkdir(exist_ok=True)
        shutil.copy(installed_course() / name, root / name)
    source = root / "solutions" / "01-neuron.md"
    text = source.read_text(encoding="utf-8").replace("strict: true\n", "")
    source.write_text(text + WRITTEN_TASK, encoding="utf-8")
    seconds_for(BIN / "nncourse", "release", "--out", "pack", cwd=root)
    notebook = json.loads((root / "pack" / "01-neuron.ipynb").read_bytes())
    [answer] = [cell for cell in notebook["cells"] if "*Write here" in "".join(cell["source"])]
    rng = random.Random(0)
    (root / "class").mkdir()
    for number in range(students):
        answer["source"] = honest(rng)["explain"].text
        plot = base64.b64encode(rng.randbytes(PLOT_BYTES)).decode()
        answer["attachments"] = {"plot.png": {"image/png": plot}}
        (root / "class" / f"student{number}.ipynb").write_text(json.dumps(notebook))


def report(label: str, action: Callable[[], object], times: int = 1) -> None:
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - started)
    click.echo(f"{label:32}{median(seconds):7.2f} s")


def time_requests(address: str) -> None:
    def get(page: str) -> str:
        with urlopen(address + page) as response:
            return response.read().decode()

    def save() -> None:
        comment = {"comment": "Well put."}
        body = json.dumps(where | {"was": comment, "now": comment | {"points": "3"}}).encode()
        urlopen(Request(f"{address}save", body)).close()

    page = get("go?task=explain&to=start")
    found = re.findall(r'data-(student|task|work)="([^"]*)"', page)
    where = {name: html.unescape(value) for name, value in found}
    report("The first page", lambda: get(""), 3)
    report(
        "The next student", lambda: get(f"go?task=explain&to=next&student={where['student']}"), 9
    )
    report("Saving a mark", save, 9)


@click.command()
@click.option("--students", default=120, show_default=True)
def main(students: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        make_class(root, students)
        grade = [str(BIN / "nncourse"), "grade", "class", "--exercise", "1", "--out", "out"]
        report("Grading", lambda: subprocess.run(grade, cwd=root, capture_output=True))
        marks = HandMarks(root / "out")
        for number in range(1, students):
            marks.save(f"student{number}", "explain", Entry(points=3, comment="Well put."))

        command = [str(BIN / "nncourse"), "mark", "out"]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                time_requests(server.stdout.readline().split()[1])
            finally:
                server.send_signal(signal.SIGINT)
            report("Stopping, and writing the grades", server.communicate)
        if server.returncode:
            raise click.ClickException("Not every student ended with a grade.")


if __name__ == "__main__":
    main()
