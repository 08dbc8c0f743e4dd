"""Drives headless Chromium over its DevTools pipe, with the standard library alone.

    with Browser() as browser:
        browser.load(path)
        browser.press("Tab")
        assert browser.evaluate("document.title") == "..."
        assert browser.errors == [] and browser.requests == []

The program is $CHROMIUM, or else is found on PATH. `find_chromium()` returns None without one.
"""

import base64
import fcntl
import json
import os
import pathlib
import select
import shutil
import subprocess
import tempfile
import time

TIMEOUT_S = 120
FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-extensions",
    "--disable-dev-shm-usage", "--hide-scrollbars", "--remote-debugging-pipe",
    # No name resolves, so a page that tries the network is recorded and gets nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
KEY_CODES = {
    "Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "PageUp": 33, "PageDown": 34,
    "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40,
    "Delete": 46,
}
SHIFT = 8


class BrowserError(Exception):
    pass


def find_chromium():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


class Browser:
    """One page. `errors` and `requests` list what it has done wrong since the last `load`."""

    def __init__(self, width=1200, height=900):
        self._errors, self._requests, self._events = [], [], set()
        self._buffer, self._last_id, self._session, self._url = b"", 0, None, ""
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._start()
        try:
            target = self.send("Target.createTarget", url="about:blank")["targetId"]
            self._session = self.send("Target.attachToTarget", targetId=target,
                                      flatten=True)["sessionId"]
            for domain in ("Page", "Runtime", "Log", "Network"):
                self.send(domain + ".enable")
            self.send("Emulation.setFocusEmulationEnabled", enabled=True)
            self.resize(width, height)
        except BaseException:
            self.close()
            raise

    def _start(self):
        program = find_chromium()
        if not program:
            raise BrowserError("Chromium is not on PATH; install it or set CHROMIUM")
        command = [program, *FLAGS, "--user-data-dir=" + self._profile.name]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # it does not start as root otherwise
        its_input, self._commands = os.pipe()
        self._replies, its_output = os.pipe()

        def place_pipes():
            # Chromium reads descriptor 3 and writes 4. Either may be in use by the other pipe.
            copies = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (its_input, its_output)]
            os.dup2(copies[0], 3)
            os.dup2(copies[1], 4)

        self._process = subprocess.Popen(
            command, preexec_fn=place_pipes, close_fds=False, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        os.close(self._commands)  # which tells it to quit
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        os.close(self._replies)
        self._profile.cleanup()

    def _receive(self):
        while b"\0" not in self._buffer:
            if not select.select([self._replies], [], [], TIMEOUT_S)[0]:
                raise BrowserError("Chromium does not answer")
            data = os.read(self._replies, 1 << 20)
            if not data:
                raise BrowserError("Chromium has quit")
            self._buffer += data
        text, self._buffer = self._buffer.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._note(message["method"], message.get("params", {}))
        return message

    def _note(self, event, details):
        self._events.add(event)
        if event == "Runtime.exceptionThrown":
            self._errors.append(_describe(details["exceptionDetails"]))
        elif event == "Runtime.consoleAPICalled" and details["type"] in ("error", "assert"):
            self._errors.append(" ".join(str(part.get("value", part.get("description")))
                                         for part in details["args"]))
        elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
            self._errors.append(details["entry"]["text"])
        elif event == "Network.requestWillBeSent":
            url = details["request"]["url"]
            if url != self._url and not url.startswith(("data:", "blob:", "about:")):
                self._requests.append(url)

    def send(self, method, **parameters):
        """Any DevTools command. Returns its result."""
        self._last_id += 1
        message = {"id": self._last_id, "method": method, "params": parameters}
        if self._session:
            message["sessionId"] = self._session
        data = json.dumps(message).encode() + b"\0"
        while data:
            data = data[os.write(self._commands, data):]
        while (reply := self._receive()).get("id") != self._last_id:
            pass
        if "error" in reply:
            raise BrowserError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    @property
    def errors(self):
        """Uncaught exceptions, console errors and refused resources."""
        self.evaluate("0")
        return list(self._errors)

    @property
    def requests(self):
        """Every address asked for but the page's own, other files included."""
        self.evaluate("0")
        return list(self._requests)

    def _navigate(self, url):
        self._events.clear()
        failure = self.send("Page.navigate", url=url).get("errorText")
        if failure:
            raise BrowserError(f"{url}: {failure}")
        while "Page.loadEventFired" not in self._events:
            self._receive()

    def load(self, path, suffix=""):
        """Loads a file afresh. `suffix` is a query or a fragment, with its ? or #."""
        self._navigate("about:blank")
        self._errors, self._requests = [], []
        url = pathlib.Path(path).resolve().as_uri() + suffix
        self._url = url.split("#")[0]
        self._navigate(url)

    def evaluate(self, expression):
        """The value of JavaScript, as JSON would carry it. A promise is awaited."""
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise BrowserError(_describe(reply["exceptionDetails"]))
        return reply["result"].get("value")

    def wait_for(self, expression):
        """Returns the expression's value once it is true."""
        deadline = time.monotonic() + TIMEOUT_S
        while not (value := self.evaluate(expression)):
            if time.monotonic() > deadline or self._errors:
                raise BrowserError(f"never true: {expression}; errors: {self._errors}")
            time.sleep(0.05)
        return value

    def press(self, key, shift=False):
        """One character, or a name from KEY_CODES."""
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        code = KEY_CODES.get(key, ord(key.upper()[0]) if key.isalnum() else 0)
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code,
                      modifiers=SHIFT if shift else 0, text=text if kind == "keyDown" else "")

    def type(self, text):
        for character in text:
            self.press(character)

    def click(self, selector):
        """Clicks the middle of an element with the mouse."""
        x, y = self.evaluate(f"""(element => {{
            element.scrollIntoView({{block: "center"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})(document.querySelector({json.dumps(selector)}))""")
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def screenshot(self, path=None, whole_page=False):
        """Returns a PNG's bytes, and writes them to `path` if there is one."""
        options = {}
        if whole_page:
            size = self.send("Page.getLayoutMetrics")["cssContentSize"]
            options = {"captureBeyondViewport": True, "clip": {**size, "scale": 1}}
        image = base64.b64decode(self.send("Page.captureScreenshot", **options)["data"])
        if path:
            pathlib.Path(path).write_bytes(image)
        return image


def _describe(details):
    return details.get("exception", {}).get("description", details["text"])
