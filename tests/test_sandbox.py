"""What a submission can and cannot do under `nncourse grade`."""

import signal
import socket
import subprocess
import sys

import psutil
import pytest
from classes import hand_in, scores
from mishaps import NO_BIAS, Notebook
from support import BIN, ROOT, wait_until


def test_the_sandbox(quick_course, grade, work, tmp_path):
    """Each attempt, if it succeeds, spoils the answer to task 1."""
    secret, outside = tmp_path / "secret.txt", tmp_path / "written.txt"
    secret.write_text("x")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        attempts = {
            "environment": "os.environ['INSTRUCTOR_TOKEN']",
            "first_environment": "open('/proc/self/environ').read().index('INSTRUCTOR_TOKEN')",
            "network": f"socket.create_connection({server.getsockname()})",
            "file": f"open('{secret}').read()",
            "write": f"open('{outside}', 'w')",
            "write_data": f"open('{quick_course}/data/penguins.csv', 'a')",
            "classmate": f"open('{tmp_path}/class/right.ipynb').read()",
            "seed": f"open('{tmp_path}/out/.nncourse/class.json').read()",
            "solution": f"open('{quick_course}/solutions/01-neuron.md').read()",
            "installed_solution": f"open('{ROOT}/solutions/01-neuron.md').read()",
            "signal": f"os.kill({bystander.pid}, 0)",
        }
        allowed = "open('notes', 'w').write(open('data/penguins.csv').read())"
        solved = Notebook(quick_course / "solved" / "01-neuron.ipynb")
        files = {
            f"{name}.ipynb": bytes(solved.scratch(f"import os, socket\n{code}\nz = 0"))
            for name, code in {**attempts, "allowed": allowed}.items()
        }
        files["right.ipynb"] = work["right"]
        env = {"INSTRUCTOR_TOKEN": "x"}
        assert scores(grade(files, env=env)[1]) == dict.fromkeys([*attempts, "right"], "6") | {
            "allowed": "5"
        }
        assert not outside.exists()
        # Unconfined, the same attempts do succeed, so the test above can fail.
        unconfined = scores(grade(files, "--no-sandbox", env=env)[1])
        assert {name for name in attempts if unconfined[name] == "6"} == {
            "environment",
            "first_environment",
        }
        bystander.kill()


def test_without_a_sandbox_grading_stops(grade, work, tmp_path):
    (tmp_path / "pyseccomp.py").write_text("raise RuntimeError('Unable to find libseccomp')")
    done, _ = grade({"a.ipynb": work["right"]}, env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "--no-sandbox" in done.stderr) == (2, True)


def test_a_fault_of_the_grader_is_not_a_zero(grade, work, tmp_path):
    broken = "import os\nif os.environ.get('NNCOURSE_GRADER'): raise OSError('disk full')"
    (tmp_path / "sitecustomize.py").write_text(
        f"import os\nos.register_at_fork(after_in_child=lambda: setattr(os, 'setsid', fail))\n"
        f"real = os.setsid\ndef fail():\n    real()\n    os.environ.update = update\n"
        f"def update(more, put=os.environ.update):\n    put(more)\n    exec({broken!r})\n"
    )
    done, rows = grade({"a.ipynb": work["right"]}, env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, rows["a"]["score"]) == (1, "")
    assert "A fault of the grader" in rows["a"]["status"]
    assert "disk full" in rows["a"]["status"]
    assert scores(grade({"a.ipynb": work["right"]})[1]) == {"a": "6"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_loses_nothing_and_leaves_nothing(quick_course, grade, work, tmp_path, stop):
    solved = Notebook(quick_course / "solved" / "01-neuron.ipynb")
    waits = "import subprocess\nsubprocess.run(['sleep', '600'])"
    files = {"a.ipynb": work["right"], "b.ipynb": work["wrong_cleared"]}
    hand_in(files | {"c.ipynb": bytes(solved.scratch(waits))}, tmp_path / "class")
    command = [
        BIN / "nncourse",
        "grade",
        tmp_path / "class",
        "--exercise",
        "1",
        "--out",
        tmp_path / "out",
    ]
    with psutil.Popen(command, cwd=quick_course) as grader:
        wait_until(lambda: len(list(tmp_path.glob("out/.nncourse/verdicts/*/*.json"))) == 2)
        wait_until(lambda: "sleep" in [p.name() for p in grader.children(recursive=True)])
        family = grader.children(recursive=True)
        assert "Another run" in grade({})[0].stderr
        grader.send_signal(stop)
    wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in family), 10)

    done, rows = grade(files | {"c.ipynb": bytes(solved.answer(NO_BIAS + "  # mine"))})
    assert scores(rows) == {"a": "6", "b": "5", "c": "5"}
    assert "(1 notebooks run just now)" in done.stdout
