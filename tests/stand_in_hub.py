"""As much of the Hub's HTTP interface as uploading and downloading a model needs, on the loopback address."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN, READ_TOKEN = "stand-in-write", "stand-in-read"
FINE_READ_TOKEN, FINE_ORG_TOKEN, FINE_REPO_TOKEN = "stand-in-fine-read", "stand-in-fine-org", "stand-in-fine-repo"


def fine_grained(kind, name, *permissions):
    scope = {"entity": {"type": kind, "name": name}, "permissions": ["repo.content.read", *permissions]}
    return {"role": "fineGrained", "fineGrained": {"global": ["discussion.write"], "scoped": [scope]}}


# What the Hub says of each token, and the owner or repository that it may write to.
TOKENS = {
    TOKEN: ({"role": "write"}, "org"),
    READ_TOKEN: ({"role": "read"}, None),
    FINE_READ_TOKEN: (fine_grained("org", "org", "discussion.write"), None),
    FINE_ORG_TOKEN: (fine_grained("org", "org", "repo.write"), "org"),
    FINE_REPO_TOKEN: (fine_grained("model", "org/scoped", "repo.write"), "org/scoped"),
}
ORGS = [{"name": "org", "roleInOrg": "write"}, {"name": "visited", "roleInOrg": "read"}]
API = re.compile(
    r"/api/models/([^/]+/[^/]+)(?:/(revision|tree|preupload|commit|xet-write-token|auth-check)/([^/]+)(?:/(.+))?)?"
)
FILE = re.compile(r"/([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)")


def digest(content):
    return hashlib.sha1(content).hexdigest()


def chunks(xorb):
    """Each has a header of eight bytes, with its length. isolated.py turns their compression off."""
    while xorb:
        end = 8 + int.from_bytes(xorb[1:4], "little")
        yield xorb[8:end]
        xorb = xorb[end:]


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=lambda: {"0" * 40: {".gitattributes": b"\n"}})  # the files at each, in order

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[digest(f"{id(self)} {len(self.commits)}".encode())] = files
        return self.head


def refusal(status, message, code=None, **headers):
    return (
        status,
        {"error": message},
        {"X-Error-Message": message, **({"X-Error-Code": code} if code else {}), **headers},
    )


class StandInHub:
    def __init__(self):
        self.repos, self.requests, self.port = {}, [], 0
        self.user_agents, self.large_files = set(), {}
        self.refuse_commits, self.storage_failure = False, None  # the second is an HTTP status
        self.start()
        self.endpoint = f"http://127.0.0.1:{self.port}"

    def start(self):
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                hub.user_agents.add(self.headers["User-Agent"])
                path = unquote(urlsplit(self.path).path)
                token = TOKENS.get(self.headers.get("Authorization", "").removeprefix("Bearer "))
                hub.requests.append((self.command, path))
                status, content, headers = hub.answer(path, token, body)
                content = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

            do_HEAD = do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, token, body):
        if path == "/api/validate-yaml":
            return 200, {"errors": [], "warnings": []}, {}
        if path == "/api/whoami-v2" and token:
            return 200, {"name": "user", "orgs": ORGS, "auth": {"accessToken": token[0]}}, {}
        if path == "/api/repos/create" and token:
            request = json.loads(body)
            name = f"{request['organization']}/{request['name']}"
            if token[1] != request["organization"]:
                return refusal(403, "You may not create a repository here")
            status = 409 if name in self.repos else 200
            self.repos.setdefault(name, Repo(private=request.get("visibility") == "private"))
            return status, {"url": f"{self.endpoint}/{name}"}, {}
        if path.endswith(".git/info/lfs/objects/batch"):
            actions = {"upload": {"href": f"{self.endpoint}/storage/lfs"}}
            return 200, {"objects": [file | {"actions": actions} for file in json.loads(body)["objects"]]}, {}
        if path.startswith("/storage/"):
            return self.store(path, body)
        if not (match := API.fullmatch(path) or FILE.fullmatch(path)):
            return refusal(401, "Invalid credentials in Authorization header")
        name, action, revision, file = match.groups()
        if (repo := self.repos.get(name)) is None or (repo.private and not token):
            return refusal(404 if token else 401, "Repository not found", "RepoNotFound")
        if action in ("preupload", "commit", "xet-write-token", "auth-check"):
            return self.upload(name, action, token, body)
        if (sha := repo.head if revision in (None, "main") else revision) not in repo.commits:
            return refusal(404, "Invalid rev id", "RevisionNotFound")
        return self.download(name, action, sha, file)

    def upload(self, name, action, token, body):
        if not token or token[1] not in (name, name.partition("/")[0]):
            return refusal(403, "You may not write here")
        if action == "commit" and self.refuse_commits:
            return refusal(403, "Storage limit reached")
        if action == "auth-check":
            return 200, {}, {}
        if action == "xet-write-token":
            return 200, {"casUrl": f"{self.endpoint}/storage", "accessToken": "stand-in-xet", "exp": 2**32}, {}
        if action == "preupload":
            files = json.loads(body)["files"]
            for file in files:
                file.update(
                    uploadMode="lfs" if file["path"].endswith(".safetensors") else "regular", shouldIgnore=False
                )
            return 200, {"files": files}, {}
        files = dict(self.repos[name].files)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                files[line["value"]["path"]] = self.large_files[line["value"]["oid"]]
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        sha = self.repos[name].commit(files)
        return 200, {"commitOid": sha, "commitUrl": f"{self.endpoint}/{name}/commit/{sha}"}, {}

    def store(self, path, body):
        """Large files, by LFS or by Xet. A test's one large file fits in one of Xet's blocks, a xorb."""
        if self.storage_failure:
            return refusal(self.storage_failure, "The storage failed")
        if "/xorbs/" in path:
            body = b"".join(chunks(body))
        elif path != "/storage/lfs":
            return (200, {"result": 1}, {}) if path == "/storage/v1/shards" else refusal(404, "Not found")
        self.large_files[hashlib.sha256(body).hexdigest()] = body
        return 200, {"was_inserted": True}, {}

    def download(self, name, action, sha, file):
        repo = self.repos[name]
        files = repo.commits[sha]
        if file is not None and file not in files:
            return refusal(404, "Entry not found", "EntryNotFound", **{"X-Repo-Commit": sha})
        if action == "resolve":
            return 200, files[file], {"ETag": f'"{digest(files[file])}"', "X-Repo-Commit": sha}
        if action == "tree":
            tree = [
                {"type": "file", "path": path, "size": len(data), "oid": digest(data)} for path, data in files.items()
            ]
            return 200, tree, {}
        siblings = [{"rfilename": path} for path in files]
        return 200, {"id": name, "sha": sha, "private": repo.private, "siblings": siblings}, {}
