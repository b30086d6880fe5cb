"""Make worker processes work in a confined kernel, which has no /dev/shm and cannot `connect`.

Every program of the same user shares /dev/shm, so it cannot be opened to a submission. Workers
are forked instead, and inherit memory that has no name. Nothing here guards anything: code
that undoes it only meets the sandbox's refusals.
"""

import _multiprocessing
import ctypes
import errno
import mmap
import multiprocessing.context
import multiprocessing.heap
import os
import sys
from multiprocessing.reduction import ForkingPickler
from typing import Any, NoReturn

MOST_CORES = 4  # a pool starts a worker for each, and the grader limits their number
LIBC = ctypes.CDLL(None, use_errno=True)
NamedLock: Any = _multiprocessing.SemLock


def allow_workers() -> None:
    _always_fork()
    _report_few_cores()
    _multiprocessing.SemLock = InheritedLock
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    _send_tensors_by_value()
    _keep_tensors_private()
    os.register_at_fork(before=_keep_tensors_private)  # torch may be imported later


class InheritedLock(NamedLock):
    """multiprocessing's semaphore, in memory that only this process and its forks share."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        if not unlink:  # it is to be opened by its name
            return NamedLock(kind, value, maxvalue, name, unlink)
        if value < 0:
            raise OSError(errno.EINVAL, "A semaphore cannot start below zero")
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        if LIBC.sem_init(ctypes.c_void_p(address), True, value):
            raise OSError(ctypes.get_errno(), "A semaphore could not be made")
        lock = cls._rebuild(address, kind, maxvalue, None)
        lock.memory = memory  # which must last as long as the lock
        return lock


def _always_fork() -> None:
    contexts: Any = multiprocessing.context
    fork = multiprocessing.get_context("fork")
    contexts._concrete_contexts.update(spawn=fork, forkserver=fork)
    contexts._default_context._default_context = fork


def _report_few_cores() -> None:
    cores = min(os.cpu_count() or 1, MOST_CORES)
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: cores)


def _send_tensors_by_value() -> None:
    """torch would send a handle to shared memory. Without its rules, `pickle` sends a copy."""
    prepare = ForkingPickler.__init__

    def prepare_without_torch(pickler: Any, *arguments: Any, **options: Any) -> None:
        prepare(pickler, *arguments, **options)
        pickler.dispatch_table = {
            kind: rule
            for kind, rule in pickler.dispatch_table.items()
            if getattr(rule, "__module__", "") != "torch.multiprocessing.reductions"
        }

    ForkingPickler.__init__ = prepare_without_torch  # type: ignore[method-assign]


def _keep_tensors_private() -> None:
    """A DataLoader's worker asks for shared memory only to save a copy of each batch."""
    if storage := getattr(sys.modules.get("torch"), "UntypedStorage", None):
        storage._new_shared = classmethod(lambda cls, size, device="cpu": cls(size, device=device))
        storage.share_memory_ = _refuse_to_share


def _refuse_to_share(storage: Any) -> NoReturn:
    raise PermissionError(errno.EPERM, "The sandbox has no shared memory for tensors")
