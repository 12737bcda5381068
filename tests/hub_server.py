"""A stand-in for the Hub on a loopback port, and the settings that send the real client to it."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import datasets
import httpx2
import huggingface_hub
import pytest
import transformers
import yaml
from huggingface_hub import constants
from huggingface_hub.utils._http import default_client_factory, hf_request_event_hook

USER = "amina"
WRITE_TOKEN, READ_TOKEN = "hf_write", "hf_read"

_API = re.compile(r"/api/(model|dataset)s/([^/]+/[^/]+)(?:/([\w-]+)(?:/([^/]+))?(?:/(.+))?)?")
_FILE = re.compile(r"/(?:(dataset)s/)?([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)")
_LFS = re.compile(r"/(?:(dataset)s/)?([^/]+/[^/]+)\.git/info/(lfs)/(objects)/(batch)")
_WRITING = ("auth-check", "branch", "preupload", "lfs", "commit")


class Refusal(Exception):
    """A status, a message and the Hub's error code."""


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {".gitattributes": b""}})
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})

    def files(self, revision="main"):
        return self.commits[self.branches.get(revision, revision)]

    def commit(self, files, branch="main"):
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha], self.branches[branch] = files, sha
        return sha


class Hub(ThreadingHTTPServer):
    """`repositories` is keyed by (type, name). `failing` maps an action, such as "commit", to its status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.large_files, self.failing, self.requests = {}, {}, {}, []

    def __getitem__(self, name):
        return self.repositories["model", name]

    def address(self, kind, name):
        return f"{self.url}/{'datasets/' * (kind == 'dataset')}{name}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self):
        self.server.requests.append(self.path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.extra = {}
        try:
            status, content = 200, self.route(urlsplit(self.path).path)
        except Refusal as refusal:
            status, message, code = refusal.args
            content = {"error": message, "errors": [{"message": message}]}
            self.extra |= {"X-Error-Message": message, "X-Error-Code": code}
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**self.extra, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def route(self, path):
        if path == "/api/repos/create":
            return self.create(json.loads(self.body))
        if path == "/api/validate-yaml":
            return self.validate(json.loads(self.body)["content"])
        if path.startswith("/storage/"):
            self.server.large_files[hashlib.sha256(self.body).hexdigest()] = self.body
            return {}
        if not (found := _API.fullmatch(path) or _FILE.fullmatch(path) or _LFS.fullmatch(path)):
            raise Refusal(404, "No such page", "")
        kind, self.name, action, revision, self.file = (part and unquote(part) for part in found.groups())
        self.kind, self.revision = kind or "model", revision or "main"
        if action in self.server.failing:
            raise Refusal(self.server.failing[action], "Out of order", "")
        self.repository = self.server.repositories.get((self.kind, self.name))
        if not self.repository or (self.repository.private and self.token not in (WRITE_TOKEN, READ_TOKEN)):
            raise Refusal(404 if self.token in (WRITE_TOKEN, READ_TOKEN) else 401, "Not found", "RepoNotFound")
        if action in _WRITING:
            self.check_writer(self.name)
        if action not in ("auth-check", "branch", "lfs"):
            self.sha = self.repository.branches.get(self.revision, self.revision)
            if self.sha not in self.repository.commits:
                raise Refusal(404, "No such revision", "RevisionNotFound")
            self.files = self.repository.files(self.sha)
        return getattr(self, f"on_{(action or 'revision').replace('-', '_')}", self.on_unknown)()

    def check_writer(self, name):
        if self.token not in (WRITE_TOKEN, READ_TOKEN):
            raise Refusal(401, "Invalid credentials in Authorization header", "")
        if self.token != WRITE_TOKEN or not name.startswith(f"{USER}/"):
            raise Refusal(403, "You have no right to write here", "")

    def create(self, wish):
        key = wish.get("type", "model"), f"{wish['organization'] or USER}/{wish['name']}"
        self.check_writer(key[1])
        self.server.repositories.setdefault(key, Repository(wish.get("visibility") == "private"))
        return {"url": self.server.address(*key)}

    def validate(self, card):
        metadata = yaml.safe_load(card.split("---")[1]) if card.startswith("---") else {}
        if " " in (metadata or {}).get("license", ""):
            raise Refusal(400, "license must be one of the known ones", "")
        return {}

    def on_unknown(self):
        raise Refusal(404, "No such page", "")

    def on_auth_check(self):
        return {}

    def on_revision(self):
        siblings = [{"rfilename": name} for name in self.files]
        return {"id": self.name, "sha": self.sha, "private": self.repository.private, "siblings": siblings}

    def on_tree(self):
        names = [name for name in self.files if not self.file or name.startswith(f"{self.file}/")]
        if not names:
            raise Refusal(404, "No such folder", "EntryNotFound")
        return list(map(self.describe, names))

    def on_paths_info(self):
        return [self.describe(name) for name in self.files if name in unquote(self.body.decode())]

    def describe(self, name):
        content = self.files[name]
        oid = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        return {"type": "file", "path": name, "size": len(content), "oid": oid}

    def on_resolve(self):
        self.extra["X-Repo-Commit"] = self.sha
        if self.file not in self.files:
            raise Refusal(404, "No such file", "EntryNotFound")
        self.extra["ETag"] = f'"{self.describe(self.file)["oid"]}"'
        return self.files[self.file]

    def on_branch(self):
        self.repository.branches.setdefault(self.revision, self.repository.branches["main"])
        return {}

    def on_preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith((".safetensors", ".parquet")) else "regular" for path in paths}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def on_lfs(self):
        actions = {"upload": {"href": f"{self.server.url}/storage/object"}}
        return {
            "transfer": "basic",
            "objects": [one | {"actions": actions} for one in json.loads(self.body)["objects"]],
        }

    def on_commit(self):
        files = dict(self.files)
        for line in map(json.loads, self.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.server.large_files[value["oid"]]
            elif key == "deletedFile":
                del files[value["path"]]
        sha = self.repository.commit(files, self.revision)
        return {"commitOid": sha, "commitUrl": f"{self.server.address(self.kind, self.name)}/commit/{sha}"}


@contextmanager
def serving(cache):
    """Yield a Hub that this process uses, logged in. A request for any other address is stopped unsent."""
    hub, strays = Hub(), []

    def stay_local(request):
        if not str(request.url).startswith(f"{hub.url}/"):
            strays.append(request.url)
            raise RuntimeError(f"{request.url} is not the stand-in")

    def client():
        hooks = [stay_local, hf_request_event_hook]  # the second enforces offline mode
        return httpx2.Client(event_hooks={"request": hooks}, follow_redirects=True, trust_env=False)

    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    with hub, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_TOKEN", WRITE_TOKEN)
        # The libraries read their environment once, on import.
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}")
        patch.setattr(constants, "HF_HUB_CACHE", str(cache))
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_XET", True)  # Xet has a client of its own
        patch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        patch.setattr(huggingface_hub.hf_api.api, "endpoint", hub.url)
        patch.setattr(transformers.utils.hub, "_hf_api", None)
        patch.setattr(datasets.config, "HF_ENDPOINT", hub.url)
        patch.setattr(datasets.config, "HUB_DATASETS_URL", hub.url + "/datasets/{repo_id}/resolve/{revision}/{path}")
        patch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
        # These two would call other hosts.
        patch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
        patch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)
        huggingface_hub.set_client_factory(client)
        try:
            yield hub
        finally:
            huggingface_hub.set_client_factory(default_client_factory)
            hub.shutdown()
    assert not strays
