"""A loopback server that speaks the Hugging Face Hub's protocol, with faults on demand.

    with Hub() as hub:
        hub.publish("owner/repo", folder)
        hub.fail(".safetensors", "cut", 429)    # the next two downloads of such a file
        hub.attach(monkeypatch)                 # for this process
        subprocess.run(..., env=hub.env())      # for another

As on the Hub, large files redirect to a second origin, which needs no token.
"""

import hashlib
import json
import os
import re
import tempfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

LFS_SUFFIXES = (".safetensors", ".aivm", ".aivmx", ".onnx", ".bin", ".npy")
API = re.compile(r"/api/models/([^/]+/[^/]+)(?:/revision/([^/]+))?")
RESOLVE = re.compile(r"/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


@dataclass
class Commit:
    files: dict[str, bytes]
    sha: str
    token: str | None


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]  # names in lower case
    to_cdn: bool


class Hub:
    def __init__(self):
        self.requests = []
        self.downloads = []  # (repo, path, offset) of each body that was started
        self.lists_sizes = True  # some mirrors list names alone
        self.stalled = threading.Event()  # set when a "stall" fault has sent half a file
        self.release = threading.Event()  # set it to let that file go on
        self._commits = {}
        self._faults = []
        self._lock = threading.Lock()
        self._home = tempfile.TemporaryDirectory()
        self._servers = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(2)]
        self.url, self.cdn_url = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)

    def __enter__(self):
        for server in self._servers:
            server.hub, server.is_cdn = self, server is self._servers[1]
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._home.cleanup()

    def stop(self):
        """From now on, connections are refused."""
        self.release.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def publish(self, repo, files, *, revision="main", token=None):
        """`files` is a folder, or a mapping of paths to bytes. A token makes the repo private."""
        if isinstance(files, Path):
            paths = filter(Path.is_file, files.rglob("*"))
            files = {path.relative_to(files).as_posix(): path.read_bytes() for path in paths}
        sha = hashlib.sha1(repr([(p, _blob_id(c)) for p, c in files.items()]).encode()).hexdigest()
        self._commits[repo, revision] = self._commits[repo, sha] = Commit(files, sha, token)

    def fail(self, ending, *faults):
        """Queues one fault for each of the next downloads of a path with this ending.

        The ending "api" stands for listings. A fault is an HTTP status, "portal" (a log-in page),
        "silent" (no answer), or for a file "cut", "stall", "corrupt" or "no-range".
        """
        self._faults += [(ending, fault) for fault in faults]

    def env(self):
        """The environment of a process that is to use this server, and no account."""
        own = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "HUGGING"))}
        return own | {"HF_ENDPOINT": self.url, "HF_HOME": self._home.name, "no_proxy": "127.0.0.1"}

    def attach(self, monkeypatch):
        """The same for this process, whose huggingface_hub has already read its environment."""
        from huggingface_hub import close_session, constants

        for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, value in {
            "ENDPOINT": self.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": self.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_TOKEN_PATH": f"{self._home.name}/token",
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        close_session()

    def take_fault(self, path):
        with self._lock:
            for entry in self._faults:
                if path.endswith(entry[0]):
                    self._faults.remove(entry)
                    return entry[1]
        return None

    def commit(self, repo, revision):
        return self._commits.get((repo, revision))


def _blob_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        headers = {name.lower(): value for name, value in self.headers.items()}
        hub.requests.append(Request(self.command, unquote(path), headers, self.server.is_cdn))
        match = API.fullmatch(path) or RESOLVE.fullmatch(path)
        if not match:
            return self._send(404)
        repo, revision = match[1], unquote(match[2] or "main")
        commit = hub.commit(repo, revision)
        if not commit and hub.commit(repo, "main"):
            return self._send(404, {"X-Error-Code": "RevisionNotFound"})
        if not commit or not (self.server.is_cdn or self._may_read(commit)):
            return self._send(401, {"X-Error-Code": "RepoNotFound"})
        try:
            if match.re is API:
                return self._list(repo, commit)
            return self._resolve(repo, commit, unquote(match[3]))
        except ConnectionError:  # the client was killed
            return None

    do_HEAD = do_GET

    def _may_read(self, commit):
        return not commit.token or self.headers["Authorization"] == f"Bearer {commit.token}"

    def _list(self, repo, commit):
        if self._refuse(self.server.hub.take_fault("api")):
            return
        siblings = [{"rfilename": path} for path in commit.files]
        if self.server.hub.lists_sizes and "blobs=true" in self.path.lower():
            for sibling, (path, content) in zip(siblings, commit.files.items(), strict=True):
                sibling |= {"size": len(content), "blobId": _blob_id(content)}
                if path.endswith(LFS_SUFFIXES):
                    sha256 = hashlib.sha256(content).hexdigest()
                    sibling["lfs"] = {"sha256": sha256, "size": len(content), "pointerSize": 134}
        self._send(
            200, {}, json.dumps({"id": repo, "sha": commit.sha, "siblings": siblings}).encode()
        )

    def _resolve(self, repo, commit, path):
        hub, content = self.server.hub, commit.files.get(path)
        headers = {"X-Repo-Commit": commit.sha}
        if content is None:
            self._send(404, headers | {"X-Error-Code": "EntryNotFound"})
        elif path.endswith(LFS_SUFFIXES) and not self.server.is_cdn:
            headers["Location"] = f"{hub.cdn_url}/{repo}/resolve/{commit.sha}/{quote(path)}"
            headers["X-Linked-Etag"] = f'"{hashlib.sha256(content).hexdigest()}"'
            self._send(302, headers | {"X-Linked-Size": len(content)})
        elif self.command == "HEAD":
            self._send(200, headers | {"ETag": f'"{_blob_id(content)}"'}, content)
        elif not self._refuse(fault := hub.take_fault(path)):
            asked = re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")
            offset = int(asked[1]) if asked and fault != "no-range" else 0
            if offset:
                headers["Content-Range"] = f"bytes {offset}-{len(content) - 1}/{len(content)}"
            hub.downloads.append((repo, path, offset))
            self._send(206 if offset else 200, headers, content[offset:], fault)

    def _refuse(self, fault):
        if isinstance(fault, int):
            self._send(fault, {"Retry-After": 1} if fault == 429 else {})
        elif fault == "portal":
            self._send(200, {"Content-Type": "text/html"}, b"<html>Please log in</html>")
        elif fault == "silent":
            self.server.hub.release.wait()
        else:
            return False
        return True

    def _send(self, status, headers=None, body=b"", fault=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        half = len(body) // 2
        self.wfile.write(body[:half])
        if fault == "stall":
            self.server.hub.stalled.set()
            self.server.hub.release.wait()
        if fault != "cut":
            self.wfile.write(bytes(len(body) - half) if fault == "corrupt" else body[half:])
