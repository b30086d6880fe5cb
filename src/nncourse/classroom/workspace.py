"""The folder in which a submission runs."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nncourse.classroom.isolation import PUBLIC_FOLDERS
from nncourse.grading.judge import Verdict
from nncourse.grading.runner import grade_notebook
from nncourse.grading.schema import Key
from nncourse.grading.submission import Submission
from nncourse.kernels.pool import Kernels, Sandbox


def grade_in_isolation(
    kernels: Kernels, key: Key, submission: Submission, root: Path, sandbox: Sandbox | None
) -> list[Verdict]:
    with _scratch_folder(root) as scratch:
        env = dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"), str(scratch))
        return grade_notebook(kernels, key, submission, scratch, env, sandbox)


@contextlib.contextmanager
def _scratch_folder(root: Path) -> Iterator[Path]:
    """Empty but for the course's data, as if the notebook were in its student pack."""
    with tempfile.TemporaryDirectory(prefix="nncourse-", ignore_cleanup_errors=True) as name:
        for folder in PUBLIC_FOLDERS:
            if (root / folder).is_dir():
                # Windows may forbid links. The loaders then use the installed course.
                with contextlib.suppress(OSError):
                    Path(name, folder).symlink_to(root / folder, target_is_directory=True)
        yield Path(name)
