"""Drives headless Firefox over WebDriver BiDi, with the standard library alone.

`Firefox` has the methods of browser.py's `Browser`, except for `send`, which takes BiDi's commands.
The program is $FIREFOX, or else is found on PATH. `find_firefox()` returns None without one.
"""

import base64
import json
import os
import pathlib
import shutil
import socket
import struct
import subprocess
import tempfile
import time

from browser import TIMEOUT_S, Browser, BrowserError

PREFERENCES = {
    # No name resolves, and nothing runs in the background that would want the network.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "browser.newtabpage.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "app.normandy.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    # As for users: automation would otherwise give all files one origin.
    "security.fileuri.strict_origin_policy": True,
    # Scroll bars take no room, as on a phone.
    "widget.gtk.overlay-scrollbars.enabled": True,
    "ui.useOverlayScrollbars": 1,
}
MASK = 0x55  # a client must mask what it sends
KEYS = {
    "Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008",
    "Escape": "\ue00c", "PageUp": "\ue00e", "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011",
    "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
    "Delete": "\ue017",
}


def find_firefox():
    names = [os.environ.get("FIREFOX", ""), "firefox-esr", "firefox"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


class WebSocket:
    """As much of RFC 6455 as talking to Firefox on this machine takes: whole text messages."""

    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port), TIMEOUT_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = self._socket.makefile("rb")
        self._socket.sendall(
            f"GET /session HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(bytes(16)).decode()}\r\n\r\n".encode())
        while self._stream.readline().strip():
            pass

    def send(self, text):
        data = text.encode()
        length = (struct.pack(">B", 0x80 | len(data)) if len(data) < 126
                  else struct.pack(">BH", 0xfe, len(data)) if len(data) < 1 << 16
                  else struct.pack(">BQ", 0xff, len(data)))
        masked = data.translate(bytes(byte ^ MASK for byte in range(256)))
        self._socket.sendall(b"\x81" + length + bytes([MASK] * 4) + masked)

    def receive(self):
        head = self._stream.read(2)
        if len(head) < 2 or head[0] != 0x81:
            raise BrowserError("Firefox has quit")
        extra = {126: 2, 127: 8}.get(head[1])
        length = int.from_bytes(self._stream.read(extra), "big") if extra else head[1]
        return self._stream.read(length).decode()

    def close(self):
        self._stream.close()
        self._socket.close()


class Firefox(Browser):
    def __init__(self, width=1200, height=900):
        program = find_firefox()
        if not program:
            raise BrowserError("Firefox is not on PATH; install it or set FIREFOX")
        self._errors, self._requests, self._last_id, self._url = [], [], 0, ""
        self._connection = None
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        profile = pathlib.Path(self._profile.name)
        (profile / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self._process = subprocess.Popen(
            [program, "--headless", "--no-remote", "--profile", profile,
             "--remote-debugging-port", "0", "about:blank"],
            env={**os.environ, "HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
                 "MOZ_CRASHREPORTER_DISABLE": "1"},
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            self._connection = WebSocket(self._await_port(profile / "WebDriverBiDiServer.json"))
            self.send("session.new", capabilities={})
            self._context = self.send("browsingContext.create", type="tab")["context"]
            self.send("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"],
                      contexts=[self._context])
            self.resize(width, height)
        except BaseException:
            self.close()
            raise

    def _await_port(self, announcement):
        deadline = time.monotonic() + TIMEOUT_S
        while time.monotonic() < deadline and self._process.poll() is None:
            try:
                return json.loads(announcement.read_text())["ws_port"]
            except (FileNotFoundError, ValueError):
                time.sleep(0.05)
        raise BrowserError("Firefox does not start")

    def close(self):
        if self._connection:
            self._connection.close()
        self._process.kill()  # its profile is thrown away, and its children follow it
        self._process.wait()
        self._profile.cleanup()

    def send(self, method, **parameters):
        """Any BiDi command. Returns its result."""
        self._last_id += 1
        self._connection.send(
            json.dumps({"id": self._last_id, "method": method, "params": parameters}))
        while (reply := json.loads(self._connection.receive())).get("id") != self._last_id:
            self._note(reply.get("method"), reply.get("params"))
        if reply["type"] == "error":
            raise BrowserError(f"{method}: {reply['message']}")
        return reply["result"]

    def _note(self, event, details):
        if event == "log.entryAdded" and details["level"] == "error":
            self._errors.append(details["text"])
        elif event == "network.beforeRequestSent":
            url = details["request"]["url"].split("#")[0]
            if url != self._url and not url.startswith(("data:", "blob:", "about:")):
                self._requests.append(url)

    def _navigate(self, url):
        self.send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self.send("script.evaluate", expression=expression, awaitPromise=True,
                          target={"context": self._context})
        if reply["type"] == "exception":
            raise BrowserError(reply["exceptionDetails"]["text"])
        return _plain(reply["result"])

    def _perform(self, kind, actions):
        self.send("input.performActions", context=self._context,
                  actions=[{"type": kind, "id": kind, "actions": actions}])

    def press(self, key, shift=False):
        keys = [KEYS["Shift"]] * shift + [KEYS.get(key, key)]
        self._perform("key", [{"type": "keyDown", "value": each} for each in keys]
                      + [{"type": "keyUp", "value": each} for each in reversed(keys)])

    def click(self, selector):
        element = self.send("script.callFunction", awaitPromise=False,
                            functionDeclaration=f"""() => {{
                                const element = document.querySelector({json.dumps(selector)});
                                element.scrollIntoView({{block: "center"}});
                                return element;
                            }}""", target={"context": self._context})["result"]
        self._perform("pointer", [
            {"type": "pointerMove", "x": 0, "y": 0,
             "origin": {"type": "element", "element": {"sharedId": element["sharedId"]}}},
            {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def resize(self, width, height):
        self.send("browsingContext.setViewport", context=self._context,
                  viewport={"width": width, "height": height})

    def screenshot(self, path=None, whole_page=False):
        image = base64.b64decode(self.send(
            "browsingContext.captureScreenshot", context=self._context,
            origin="document" if whole_page else "viewport")["data"])
        if path:
            pathlib.Path(path).write_bytes(image)
        return image


def _plain(remote):
    """One of BiDi's typed values, as JSON would carry it."""
    if remote["type"] == "array":
        return [_plain(item) for item in remote["value"]]
    if remote["type"] == "object":
        return {key: _plain(item) for key, item in remote["value"]}
    return remote.get("value")
