"""An nbval kernel that runs one piece of student code at a time, within limits."""

import contextlib
import json
import os
import re
import time
from queue import Empty
from typing import Any

import psutil
from jupyter_client.manager import KernelManager
from nbval.kernel import RunningKernel

from nncourse.grading.inside import REQUEST
from nncourse.grading.schema import Key, check_code
from nncourse.kernels.pool import CAN_FORK, KernelFault, modules_to_warm, process_of

MEMORY_MEGABYTES = 2_048
WRITTEN_MEGABYTES = 1_024
MAX_PROCESSES = max(32, 2 * (os.cpu_count() or 1))  # a pool starts one for each core
# The limit counts CPU time, so a busy machine costs no marks. This catches code that sleeps.
WALL_CLOCK_FACTOR = 10
START_SECONDS = 30
POLL_SECONDS = 0.05


def modules_for(key: Key) -> list[str]:
    """What a kernel that runs these checks is sure to import."""
    checks = re.sub(r"(?m)^ +", "", check_code(key))
    return [*modules_to_warm(f"{key['setup']}\n{checks}"), "nncourse.grading.inside"]


class Stopped(Exception):
    """The code broke a limit or killed its kernel. The message completes "The code ..."."""


class Died(Stopped):
    """The kernel is gone, which the machine can cause as well as the code."""


class Broken(Stopped):
    """The grader's own code failed, after the student's had run."""


class Waited(Stopped):
    """The code used no time but did not end, as when the machine or a network holds it up."""


class Session(RunningKernel):
    def __init__(self, manager: KernelManager, cpu_seconds: float) -> None:
        # nbval's own constructor would start a cold kernel.
        self.km, self.kc = manager, manager.client()
        self.kc.start_channels(iopub=False, stdin=False, hb=False, control=False)
        self.cpu_seconds = cpu_seconds
        self.process = process_of(manager)

    def start(self, function: str, *arguments: Any) -> None:
        """`ask` for something whose failure is never the student's."""
        limit, self.cpu_seconds = self.cpu_seconds, START_SECONDS
        try:
            self.ask(function, *arguments)
        except Stopped as cause:
            raise KernelFault(f"The grader's kernel did not start: it {cause}") from None
        self.cpu_seconds = limit

    def ask(self, function: str, *arguments: Any) -> Any:
        """What a function of `inside` returns."""
        request = f"{REQUEST}({function!r}, {json.dumps(arguments)!r})"
        reply = self.run(request, silent=True)
        for payload in reply.get("payload", []):
            if payload.get("source") == "nncourse" and reply["status"] == "ok":
                return json.loads(payload["json"])
        cause = f"{reply.get('ename', 'no result')}: {reply.get('evalue', '')[:300]}".rstrip(": ")
        raise Broken(f"left Python unable to run the grader's own code ({cause}).")

    def close(self) -> None:
        self.kc.shell_channel.close()
        self.kc.context.destroy()

    def run(self, code: str, silent: bool = False) -> dict[str, Any]:
        """The content of the kernel's reply."""
        started, cpu_before = time.monotonic(), self._cpu_so_far()
        request = self.kc.execute(
            code, silent, store_history=False, allow_stdin=False, stop_on_error=False
        )
        while True:
            if (reply := self._reply_to(request)) is not None:
                self._cpu_so_far()
                return reply
            if self._cpu_so_far(family=True) - cpu_before > self.cpu_seconds:
                raise Stopped(
                    f"was still running after {self.cpu_seconds:g} s of processor time. "
                    "Is there a loop that never ends?"
                )
            if time.monotonic() - started > (limit := WALL_CLOCK_FACTOR * self.cpu_seconds):
                raise Waited(f"was still waiting after {limit:g} s.")

    def _reply_to(self, request: str) -> dict[str, Any] | None:
        try:
            # Not nbval's `get_message`, which formats each message for a log that nobody reads.
            message = self.kc.get_shell_msg(timeout=POLL_SECONDS)
            return message["content"] if message["parent_header"].get("msg_id") == request else None
        except Empty:
            return None
        except (LookupError, TypeError, ValueError, AttributeError):
            raise Broken("garbled the kernel's messages.") from None

    def _cpu_so_far(self, family: bool = False) -> float:
        """Raises `Stopped` if the kernel is dead or past a limit. Counting `family` is slower."""
        try:
            if self.process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(self.process.pid)
            cpu, memory = sum(self.process.cpu_times()[:4]), self.process.memory_info().rss
            written = 0
            with contextlib.suppress(psutil.AccessDenied):  # if it runs as another user
                written = self.process.io_counters().write_chars if CAN_FORK else 0
        except (psutil.NoSuchProcess, psutil.AccessDenied):
            raise Died("killed the Python process.") from None
        others = self._started_processes() if family and CAN_FORK else []
        if len(others) > MAX_PROCESSES:
            raise Stopped(f"started more than {MAX_PROCESSES} processes.")
        for other in others:
            with contextlib.suppress(psutil.Error):
                cpu += sum(other.cpu_times()[:4])
                memory += other.memory_full_info().uss  # most of a fork's memory is shared
                written += other.io_counters().write_chars
        if memory > MEMORY_MEGABYTES * 2**20:
            raise Stopped(f"used more than {MEMORY_MEGABYTES:,} MB of memory.")
        if written > WRITTEN_MEGABYTES * 2**20:
            raise Stopped(f"wrote more than {WRITTEN_MEGABYTES:,} MB.")
        return cpu

    def _started_processes(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if pid != self.process.pid and os.getpgid(pid) == self.process.pid:
                    found.append(psutil.Process(pid))
        return found
