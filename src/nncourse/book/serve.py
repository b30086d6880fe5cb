"""Serve the site on this machine alone, and show each edit as soon as it is built."""

import contextlib
import functools
import threading
import time
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import watchfiles

from nncourse.book.build import Book
from nncourse.book.execution import warm_up
from nncourse.book.search import index as search
from nncourse.course import CourseError
from nncourse.times import now

EVENTS = "/_builds"
RELOAD = """<script>
// Only a visible tab listens: a browser allows six connections to one server.
{ let events;
  const listen = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource("%s");
    events.onmessage = (event) => { if (event.data !== "%s") location.reload(); };
  };
  document.addEventListener("visibilitychange", listen);
  listen(); }
</script></body>"""


class Site(ThreadingHTTPServer):
    built = threading.Condition()
    edition = ""
    book: Book


class Handler(SimpleHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        with contextlib.suppress(ConnectionError):
            file = Path(self.translate_path(self.path))
            page = file / "index.html" if file.is_dir() else file
            if self.path == EVENTS:
                self._announce_builds()
            elif file.parent.name in ("downloads", search.FOLDER):
                self._send_on_request(file)
            elif page.suffix == ".html" and page.is_file():
                script = (RELOAD % (EVENTS, self.server.edition)).encode()
                self._start("text/html; charset=utf-8")
                self.wfile.write(page.read_bytes().replace(b"</body>", script))
            else:
                super().do_GET()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests would bury the build's messages."""

    def _start(self, content_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def _send_on_request(self, file: Path) -> None:
        """As it is, with no script added. What is slow to make waits to be asked for."""
        try:
            if file.suffix == ".pdf":
                self.server.book.print()
            elif file.suffix in (".whl", ".txt") and file.parent.name == "downloads":
                self.server.book.package()
            elif file.parent.name == search.FOLDER:
                self.server.book.index()
        except CourseError as error:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain=str(error))
        else:
            super().do_GET()

    def _announce_builds(self) -> None:
        self._start("text/event-stream")
        while True:
            with self.server.built:
                self.wfile.write(f"data: {self.server.edition}\n\n".encode())
                self.server.built.wait(timeout=15)


def serve(root: Path, port: int, preview: str = "") -> None:
    book = Book(root, pdf=True, served=True, preview=preview)
    handler = functools.partial(Handler, directory=str(book.site))
    try:
        server = Site(("127.0.0.1", port), handler)
    except OSError as error:
        raise CourseError(f"Cannot use port {port} ({error.strerror}). Try --port.") from None
    watched = watchfiles.DefaultFilter(
        ignore_dirs=[*watchfiles.DefaultFilter.ignore_dirs, ".ipynb_checkpoints", ".ruff_cache"],
        ignore_paths=[root / folder for folder in ("_build", "exercises", "tests", "docs")],
    )
    # The first, empty answer comes once watching has begun, so no edit falls in a gap.
    changes = watchfiles.watch(
        root, watch_filter=watched, step=30, rust_timeout=200, yield_on_timeout=True
    )
    with server, book as server.book:
        next(changes)
        _rebuild(server)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(f"The course is at http://localhost:{server.server_port}/ (Ctrl-C stops)", flush=True)
        threading.Thread(target=warm_up, args=[root], daemon=True).start()
        for changed in changes:
            if changed or (book.good_until and book.good_until <= now()):
                _rebuild(server)


def _rebuild(server: Site) -> None:
    started = time.monotonic()
    try:
        outcome = "Built" if server.book.build() else "Built, with the faults above,"
    except CourseError as error:
        outcome = f"{error}\nStopped"
    print(f"{outcome} in {time.monotonic() - started:.1f} s", flush=True)
    with server.built:
        server.edition = str(time.time_ns())
        server.built.notify_all()
