"""The folder in which a submission runs."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from nncourse.classroom.isolation import PUBLIC_FOLDERS
from nncourse.grading.runner import Place, unpack_beside
from nncourse.grading.submission import Submission
from nncourse.kernels.pool import Kernels, Sandbox


@contextlib.contextmanager
def workspace(
    kernels: Kernels, root: Path, submission: Submission, sandbox: Sandbox | None
) -> Iterator[Place]:
    """Laid out so that paths work as in the course's `exercises/`, and in a student pack."""
    with kernels.scratch() as top:
        cwd, spare = top / "exercises", top / ".spare"
        cwd.mkdir()
        spare.mkdir()
        unpack_beside(submission, cwd)
        # Windows may forbid links. The loaders then use the installed course.
        with contextlib.suppress(OSError):
            for name in PUBLIC_FOLDERS:
                (top / name).symlink_to(root / name, target_is_directory=True)
            (top / "_toc.yml").touch()  # by which the loaders know a course
            _link_contents(root / "data", cwd / "data")
        env = dict.fromkeys(("HOME", "TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"), str(top))
        yield Place(top, cwd, spare, env, sandbox)


def _link_contents(source: Path, folder: Path) -> None:
    """Into a real folder, since students put files of their own in it."""
    folder.mkdir(exist_ok=True)
    for item in source.glob("*"):
        if not (folder / item.name).exists():
            (folder / item.name).symlink_to(item, target_is_directory=item.is_dir())
