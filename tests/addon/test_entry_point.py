import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from addon import health
from tests.server.wire import SENTENCE
from tests.serving import PATIENCE, Server, flags
from tests.sound import rms

ROOT = Path(__file__).parents[2]
TOKEN = "the-supervisor-s-token"


class Supervisor(BaseHTTPRequestHandler):
    """First hangs up, then fails, then accepts."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.posts.append((self.path, self.headers["Authorization"], body))
        if len(self.server.posts) > 1:
            self.send_response(502 if len(self.server.posts) == 2 else 200)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def supervisor():
    with HTTPServer(("127.0.0.1", 0), Supervisor) as server:
        server.posts = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def container(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.delenv("SUPERVISOR_TOKEN", raising=False)
    monkeypatch.chdir(ROOT)


@contextmanager
def entry_point(*arguments):
    command = [sys.executable, "-m", "addon", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def check_health():
    """-S hides every installed package, as in the image."""
    command = [sys.executable, "-S", "-m", "addon.health"]
    return subprocess.run(command, capture_output=True, timeout=PATIENCE, check=False).returncode


def test_the_add_on_takes_its_options_and_tells_the_supervisor_until_it_accepts(
    setup, supervisor, tmp_path, monkeypatch
):
    monkeypatch.setenv("SUPERVISOR_TOKEN", TOKEN)
    monkeypatch.setenv("SUPERVISOR_API", f"http://127.0.0.1:{supervisor.server_port}")
    presets = [{"name": "夜", "volume": 0.2}]
    options = tmp_path / "options.json"
    options.write_text(json.dumps({"voices": ["test-voice"], "presets": presets, "debug": True}))
    loopback = "--uri", "tcp://127.0.0.1:0", "--http", "127.0.0.1:0"
    with entry_point(*flags(setup), "--config", options, *loopback) as server:
        assert rms(server.say(SENTENCE, name="夜")) < rms(server.say(SENTENCE)) / 3
        server.wait_for("Told Home Assistant")
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
    uri = server.uri.replace("127.0.0.1", socket.gethostname())
    message = {"service": "wyoming", "config": {"uri": uri}}
    assert supervisor.posts == [("/discovery", f"Bearer {TOKEN}", message)] * 3
    assert "answered 502" in server.log
    assert TOKEN not in server.log


@pytest.mark.parametrize("uri", ["tcp://127.0.0.1:0", "unix://{}/s"])
def test_health_follows_the_server_while_its_voice_cannot_be_downloaded(tmp_path, uri):
    assert check_health() == 1
    settings = tmp_path / "settings.yaml"
    settings.write_text(f"uri: {uri.format(tmp_path)}\ndata_dir: data\n")
    with entry_point("--config", settings) as server:
        server.wait_for("jvnv-F1-jp is not ready")
        assert check_health() == 0
        assert rms(server.say(SENTENCE)) > 0.02
        server.process.send_signal(signal.SIGSTOP)  # the port stays open
        os.waitpid(server.process.pid, os.WUNTRACED)
        assert "timed out" in health.problem(timeout=0.2)
    assert check_health() == 1


def test_another_command_can_be_named(tmp_path):
    command = [sys.executable, "-m", "addon", "read", "--data-dir", tmp_path, "07:05"]
    assert subprocess.check_output(command, encoding="utf-8") == "シチジゴフン\n"
