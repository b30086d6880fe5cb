"""The few WebDriver commands that the tests give to Firefox and WebKit.

Playwright drives only its own builds of those. Firefox takes the same commands over Marionette,
which spares geckodriver, since Debian has none.
"""

import contextlib
import json
import os
import shutil
import socket

import psutil
import requests
from support import wait_until

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
CONTROL, ENTER, RELEASE = "\ue009", "\ue007", "\ue000"
PATHS = {
    "Navigate": "url",
    "FindElement": "element",
    "ElementClick": "element/{id}/click",
    "ElementSendKeys": "element/{id}/value",
    "ExecuteScript": "execute/sync",
    "SetWindowRect": "window/rect",
}


class Driver:
    def __init__(self, send):
        self._send = send
        send("SetWindowRect", width=1280, height=900)

    def open(self, url):
        self._send("Navigate", url=url)

    def run(self, script, *arguments):
        return self._send("ExecuteScript", script=script, args=list(arguments))

    def find(self, selector):
        """Waits for the element, and brings it into view."""
        script = """const found = document.querySelector(arguments[0]);
            found?.scrollIntoView({block: "center", behavior: "instant"});
            return Boolean(found);"""
        wait_until(lambda: self.run(script, selector))
        return self._send("FindElement", using="css selector", value=selector)[ELEMENT]

    def text(self, selector):
        self.find(selector)
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def click(self, selector):
        self._send("ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self._send("ElementSendKeys", id=self.find(selector), text=text)


@contextlib.contextmanager
def firefox(folder):
    port = _free_port()
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [_program("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote"]
    with _running([*command, "--profile", folder], folder), _connected(port) as connection:
        stream = connection.makefile("rb")

        def receive():
            length = b"".join(iter(lambda: stream.read(1).strip(b":"), b""))
            return json.loads(stream.read(int(length)))

        def send(name, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{name}", parameters])
            connection.sendall(f"{len(message)}:{message}".encode())
            _, _, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # its greeting
        send("NewSession")
        yield Driver(send)


@contextlib.contextmanager
def webkit(folder):
    port = _free_port()
    command = [_program("xvfb-run"), "--auto-servernum", "--server-args=-screen 0 1400x1000x24"]
    with _running([*command, _program("WebKitWebDriver"), f"--port={port}"], folder):
        _connected(port).close()

        def post(path, body):
            reply = requests.post(f"http://127.0.0.1:{port}/{path}", json=body, timeout=120)
            assert reply.ok, reply.text
            return reply.json()["value"]

        session = post("session", {"capabilities": {}})["sessionId"]

        def send(name, id="", **parameters):
            return post(f"session/{session}/{PATHS[name].format(id=id)}", parameters)

        yield Driver(send)


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is missing. `make test-full` installs it on Debian."
    return found


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _connected(port):
    def attempt():
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), timeout=120)

    return wait_until(attempt)


@contextlib.contextmanager
def _running(command, home):
    environment = os.environ | {"HOME": str(home), "TMPDIR": str(home)}
    environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # there is no GPU under Xvfb
    with (home / "log.txt").open("w") as log:
        process = psutil.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        yield
    finally:
        for each in [*process.children(recursive=True), process]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.terminate()
        process.wait()
