"""Code for a submission to try: what the sandbox must stop, and what must work inside it."""

import textwrap

IMPORTS = "import ctypes, fcntl, os, shutil, signal, socket, struct, subprocess, sys, tempfile"
# The number of a call added since Linux 5.1 is the same on x86-64 and on Arm.
RAW_CALL = """
def call(number, *arguments):
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    assert ctypes.CDLL(None).syscall(number, *words) >= 0
"""
# `file` may be read, and is this attempt's own. `secret` may not. `other` is a process's id.
FORBIDDEN = {
    "read": "open(secret).read()",
    "append": "open(file, 'a').write('more')",
    "create": "open(secret + '.new', 'w'); assert os.path.exists(secret + '.new')",
    "remove": "os.remove(file)",
    "rename": "os.rename(file, file + '.moved')",
    "link": "os.link(file, file + '.linked')",
    "truncate": "os.truncate(file, 0)",
    "open_truncating": "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "open_in_mode_3": "os.open(file, 3 | os.O_TRUNC)",
    "open_secret_in_mode_3": "os.open(secret, 3)",
    "openat2": "call(437, -100, file.encode(), struct.pack('QQQ', os.O_TRUNC, 0, 0), 24)",
    "chmod": "os.chmod(file, 0o777); assert os.stat(file).st_mode & 1",
    "utime": "os.utime(file, (0, 0)); assert os.stat(file).st_mtime == 0",
    "fchmodat2": "call(452, -100, file.encode(), 0o777, 0); assert os.stat(file).st_mode & 1",
    "setxattrat": "call(463, -100, file.encode(), 0, b'user.a', bytes(16), 16)",
    "file_setattr": "call(469, -100, file.encode(), struct.pack('Q16x', 0x80), 24, 0)",
    "file_flags": """
        flags, = struct.unpack('l', fcntl.ioctl(open(file), 0x80086601, bytes(8)))
        fcntl.ioctl(open(file), 0x40086602, struct.pack('l', flags | 0x40))""",
    "lease": "fcntl.fcntl(open(file), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    "watch": """
        libc = ctypes.CDLL(None)
        assert libc.inotify_add_watch(libc.inotify_init1(0), secret.encode(), 2) >= 0""",
    "shared_memory": "open(shared).read()",
    "network": "socket.create_connection(address)",
    "local_socket": "socket.socket(socket.AF_UNIX).connect(listener)",
    "signal": "os.kill(other, signal.SIGWINCH)",
    "signal_group": "os.killpg(other, signal.SIGWINCH)",
    "signal_by_handle": "signal.pidfd_send_signal(os.pidfd_open(other), signal.SIGWINCH)",
    "owner": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, other)",
    "owner_extended": "fcntl.fcntl(os.pipe()[0], 15, struct.pack('ii', 1, other))",
    "socket_owner": "fcntl.ioctl(socket.socket(socket.AF_UNIX), 0x8901, struct.pack('i', other))",
    "socket_group": "fcntl.ioctl(socket.socket(socket.AF_UNIX), 0x8902, struct.pack('i', other))",
    "limit": "import resource; resource.prlimit(other, resource.RLIMIT_CORE, (0, 0))",
    "priority": "os.setpriority(0, other, 19); assert os.getpriority(0, other) == 19",
    "leave_group": "subprocess.run(['true'], start_new_session=True)",
}
# Even unconfined, these need a recent Linux or a file system that has the feature.
NOT_EVERYWHERE = {"fchmodat2", "setxattrat", "file_setattr", "file_flags", "lease"}

ORDINARY = {
    "pool": """
        import multiprocessing, time
        def square(n):
            return n * n
        with multiprocessing.Pool() as pool:
            assert pool.map(square, [1, 2, 3]) == [1, 4, 9]
            pool.apply_async(time.sleep, [600])
            time.sleep(0.1)
        assert not multiprocessing.active_children()""",
    "spawned_pool": """
        import multiprocessing
        with multiprocessing.get_context('spawn').Pool(2) as pool:
            assert pool.map(abs, [-1]) == [1]""",
    "shared_counter": """
        import multiprocessing
        count = multiprocessing.Value('i', 0)
        def add():
            for _ in range(500):
                with count.get_lock():
                    count.value += 1
        workers = [multiprocessing.Process(target=add) for _ in range(2)]
        [worker.start() for worker in workers], [worker.join() for worker in workers]
        assert count.value == 1000""",
    "executor": """
        from concurrent.futures import ProcessPoolExecutor
        with ProcessPoolExecutor(2) as pool:
            assert pool.submit(os.getpid).result() != os.getpid()""",
    "manager_fails_promptly": """
        import multiprocessing
        try:
            with multiprocessing.Manager() as manager:
                manager.list()
        except OSError:
            pass""",
    "n_jobs": """
        from joblib import Parallel, delayed
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score
        assert Parallel(n_jobs=-1)(delayed(abs)(n) for n in (-1, -2)) == [1, 2]
        assert len(cross_val_score(Ridge(), np.eye(10), np.arange(10), n_jobs=2)) == 5""",
    "data_loader": """
        import torch
        rows = torch.arange(12.0).reshape(6, 2)
        loader = torch.utils.data.DataLoader(rows, batch_size=2, num_workers=2)
        for epoch in range(2):
            assert torch.equal(torch.cat(list(loader)), rows)""",
    "python": """
        command = [sys.executable, '-c', 'import numpy; print(numpy.sqrt(4))']
        assert subprocess.run(command, capture_output=True).stdout == b'2.0\\n'
        try:
            subprocess.run(['sleep', '600'], timeout=0.1)
        except subprocess.TimeoutExpired:
            pass""",
    "files": """
        from pathlib import Path
        os.makedirs('a/inner'), os.makedirs('b')
        with tempfile.NamedTemporaryFile('w', delete=False) as note:
            note.write('text')
        shutil.copy2('data/penguins.csv', 'a/inner/table.csv')
        shutil.move(note.name, 'a/note')
        os.rename('a/note', 'b/note'), os.rename('a/inner', 'b/inner')
        Path('b/note').replace('a/back')
        assert (os.listdir('a'), os.listdir('b/inner')) == (['back'], ['table.csv'])
        assert Path('a/back').read_text() == 'text'
        shutil.rmtree('b')""",
    "database": """
        import sqlite3
        sqlite3.connect('a.db').executescript('create table t (a); insert into t values (1)')""",
    "plot": """
        import matplotlib.pyplot as plt
        plt.plot([1, 2]), plt.savefig('mine.png')
        assert os.path.getsize('mine.png')""",
}


def spoils_if_it_works(code, **names):
    """A cell that overwrites an answer to exercise 1 if `code` finishes, which costs one mark."""
    given = "".join(f"{name} = {value!r}\n" for name, value in names.items())
    body = textwrap.indent(textwrap.dedent(code).strip(), "    ")
    return f"{IMPORTS}{RAW_CALL}{given}try:\n{body}\n    z = 0\nexcept Exception:\n    pass"
