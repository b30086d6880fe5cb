"""Let a confined kernel signal its own workers, as a pool does to stop them.

Before Landlock can tell those from other processes, the sandbox refuses both. The kernel then
writes its request to a named pipe, and the grader checks it and sends the signal.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil

PIPE = "signals"  # in the kernel's own folder
LONGEST_REQUEST = 32


@contextlib.contextmanager
def relaying(folder: Path, group: int) -> Iterator[None]:
    """In the grader: send the signals that are asked for, to this process group only."""
    os.mkfifo(folder / PIPE, 0o600)
    pipe = os.open(folder / PIPE, os.O_RDWR)
    finished = threading.Event()

    def serve() -> None:
        with os.fdopen(pipe, "rb", closefd=False) as requests:
            while not finished.is_set():
                _send(requests.readline(LONGEST_REQUEST), group)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        os.set_blocking(pipe, False)
        with contextlib.suppress(BlockingIOError):  # a full pipe wakes the thread just as well
            os.write(pipe, b"\n")
        thread.join()
        os.close(pipe)


def _send(request: bytes, group: int) -> None:
    with contextlib.suppress(ValueError, OverflowError, OSError, psutil.Error):
        pid, number = map(int, request.split())
        target = psutil.Process(pid)  # it notices if the id passes to another process
        if pid > 0 and os.getpgid(pid) == group:
            target.send_signal(number)


def use_relay(folder: Path) -> None:
    """In the kernel: make `os.kill` ask the grader when it is refused."""
    directly = os.kill

    def kill(pid: int, number: int, /) -> None:
        try:
            directly(pid, number)
        except PermissionError:
            if pid <= 0 or os.getpgid(pid) != os.getpgrp():
                raise
            pipe = os.open(folder / PIPE, os.O_WRONLY)
            os.write(pipe, b"%d %d\n" % (pid, number))
            os.close(pipe)

    os.kill = kill
