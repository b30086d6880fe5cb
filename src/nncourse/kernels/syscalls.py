"""The system calls that a confined kernel may make.

Any other answers ENOSYS, as on a Linux that lacks it, and libraries then use an older one.
So a call that is newer than this list, or than libseccomp, is never a way out.
"""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

# The versions of Landlock from which it guards these itself.
GUARDS_TRUNCATION = 3
GUARDS_SIGNALS = 6

ALLOWED = {
    "paths, which Landlock guards": """
        creat execve execveat link linkat mkdir mkdirat mknod mknodat rename renameat renameat2
        rmdir symlink symlinkat unlink unlinkat""",
    "looking a path up": """
        access chdir faccessat faccessat2 fchdir fstat fstatfs getcwd lstat newfstatat readlink
        readlinkat stat statfs statx umask""",
    "files that are open": """
        close close_range copy_file_range dup dup2 dup3 fadvise64 fallocate fdatasync flock fsync
        ftruncate getdents getdents64 lseek pread64 preadv preadv2 pwrite64 pwritev pwritev2 read
        readv sendfile splice write writev""",
    "pipes, sockets and waiting": """
        accept accept4 bind epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2
        epoll_wait eventfd eventfd2 getpeername getsockname getsockopt listen pipe pipe2 poll
        ppoll pselect6 recvfrom recvmsg select sendmsg sendto setsockopt shutdown""",
    "its own memory": """
        brk get_mempolicy madvise mbind membarrier memfd_create mincore mlock mmap mprotect
        mremap msync munlock munmap""",
    "its own threads and children": """
        arch_prctl exit exit_group fork futex prctl restart_syscall rseq sched_yield
        set_robust_list set_tid_address setrlimit vfork wait4 waitid""",
    "signals that it receives, and time": """
        alarm clock_getres clock_gettime clock_nanosleep getitimer gettimeofday nanosleep pause
        rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait
        setitimer sigaltstack time timer_create timer_delete timer_gettime timer_settime
        timerfd_create timerfd_gettime timerfd_settime times""",
    "questions": """
        capget getcpu getegid geteuid getgid getgroups getpgid getpgrp getpid getppid getpriority
        getrandom getresgid getresuid getrlimit getrusage getsid gettid getuid
        sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam
        sched_getscheduler sysinfo uname""",
}
# Landlock does not cover a file's mode, owner or dates, or another process's share of the
# machine. Libraries make these calls in good faith, so they appear to work and do nothing.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    listxattr llistxattr flistxattr
    setpriority sched_setscheduler sched_setparam sched_setattr sched_setaffinity"""
# These say "not permitted", which is the clearer message. A process must stay in its group, to
# be stopped with it.
REFUSED = "connect setsid setpgid"
# Not among these: naming a process to signal, taking a lease, and setting a file's flags.
FILE_CONTROLS = """
    F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW
    F_GETPIPE_SZ F_SETPIPE_SZ"""
DEVICE_CONTROLS = "FIOCLEX FIONCLEX FIONBIO FIONREAD TCGETS TIOCGWINSZ"
CLONE_NAMESPACES = 0x7E020000  # every CLONE_NEW* flag that `clone` takes
CLONE_PARENT = 0x00008000
SOCKET_TYPE = 0xF  # the other bits are flags
REFUSE = ERRNO(errno.EPERM)


def system_calls(landlock_version: int) -> SyscallFilter:
    """The filter for this process, not yet loaded."""
    calls = SyscallFilter(ERRNO(errno.ENOSYS))
    by_name = [
        (ALLOW, " ".join(ALLOWED.values())),
        (ERRNO(0), IGNORED),
        (REFUSE, REFUSED),
        (ERRNO(errno.EOPNOTSUPP), "getxattr lgetxattr fgetxattr"),  # Landlock would not check these
    ]
    for action, names in by_name:
        for name in filter(_is_known, names.split()):
            calls.add_rule(action, name)
    for name in FILE_CONTROLS.split():
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, name)))
    for name in DEVICE_CONTROLS.split():
        calls.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, name)))
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_NAMESPACES | CLONE_PARENT, 0))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    _allow_opening(calls, landlock_version)
    _allow_local_sockets(calls)
    _allow_signals(calls, landlock_version)
    return calls


def _is_known(name: str) -> bool:
    """Whether this libseccomp has heard of the call, and this processor has it."""
    return seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0


def _allow_opening(calls: SyscallFilter, landlock_version: int) -> None:
    """Only in the modes that Landlock checks in full.

    Early versions take O_RDONLY | O_TRUNC for a read, and none checks the fourth mode, which
    neither reads nor writes. `openat2` stays out, as a filter cannot see its flags.
    """
    for name, flags in (("open", 1), ("openat", 2)):
        if not _is_known(name):
            continue
        reading = os.O_ACCMODE | os.O_TRUNC
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, reading, os.O_RDONLY))
        for mode in (os.O_WRONLY, os.O_RDWR):
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    calls.add_rule(ALLOW if landlock_version >= GUARDS_TRUNCATION else REFUSE, "truncate")


def _allow_local_sockets(calls: SyscallFilter) -> None:
    """The kernel listens on local stream sockets. A datagram could be sent without `connect`."""
    stream = Arg(1, MASKED_EQ, SOCKET_TYPE, socket.SOCK_STREAM)
    for name in ("socket", "socketpair"):
        calls.add_rule(ALLOW, name, Arg(0, EQ, socket.AF_UNIX), stream)
        # On most other errors, ZeroMQ aborts the process.
        calls.add_rule(ERRNO(errno.EOPNOTSUPP), name, Arg(0, NE, socket.AF_UNIX))


def _allow_signals(calls: SyscallFilter, landlock_version: int) -> None:
    for name in ("kill", "tgkill"):
        if landlock_version >= GUARDS_SIGNALS:
            calls.add_rule(ALLOW, name)
        else:
            calls.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
            calls.add_rule(REFUSE, name, Arg(0, NE, os.getpid()))
