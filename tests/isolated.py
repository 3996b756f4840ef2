"""Runs a function in a fresh process that has the stand-in for its Hub and can reach no other host.

Importing transformers takes seconds, so one server process does that once, and forks for each call.
It never imports `modeling_mwp` itself.
"""

import builtins
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
import traceback


class Isolated:
    def __init__(self, endpoint, folder):
        self.home = folder / "hf-home"
        environment = {
            name: value
            for name, value in os.environ.items()
            if not re.search("^(HF_|HUGGING|TRANSFORMERS_)|(_PROXY|DISABLE_TELEMETRY|DO_NOT_TRACK)$", name.upper())
        }
        environment |= {"HF_ENDPOINT": endpoint, "HF_HOME": str(self.home), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        # Xet is native code that the audit hook cannot see. It goes only where the stand-in sends it.
        environment |= {"HF_XET_DATA_DEFAULT_CAS_ENDPOINT": endpoint, "HF_XET_XORB_COMPRESSION_POLICY": "none"}
        environment |= {"HF_XET_CLIENT_RETRY_MAX_ATTEMPTS": "1", "HF_XET_CLIENT_RETRY_BASE_DELAY": "1ms"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.server = subprocess.Popen([sys.executable, __file__], cwd=folder, env=environment, **pipes)

    def __call__(self, function, *arguments, package=False, token=None):
        """`function` brings its own imports. Its arguments and its result pass as JSON, paths as strings."""
        source = textwrap.dedent(inspect.getsource(function))
        call = {"source": source, "name": function.__name__, "arguments": arguments, "package": package, "token": token}
        print(json.dumps(call, default=str), file=self.server.stdin, flush=True)
        reply = json.loads(self.server.stdout.readline())
        assert "failure" not in reply, reply["failure"]
        return reply["result"]

    def clear_cache(self):
        shutil.rmtree(self.home, ignore_errors=True)

    def close(self):
        self.server.communicate()


def _loopback_only(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host != "127.0.0.1":
        raise SystemExit(f"a test tried to reach {host}")


def _run(source, name, arguments, package, token):
    builtins.input = lambda prompt="": sys.exit(f"the user was asked: {prompt}")
    time.sleep = lambda seconds: None  # with the stand-in stopped, huggingface_hub waits minutes between its retries
    if not package:
        sys.modules["modeling_mwp"] = None  # makes its import fail
    if token:
        os.environ["HF_TOKEN"] = token
    try:
        exec(source, scope := {})
        return json.dumps({"result": scope[name](*arguments)})
    except BaseException:
        return json.dumps({"failure": traceback.format_exc()})


def _serve():
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.addaudithook(_loopback_only)
    from transformers import AutoProcessor, BertModel, BertTokenizer, Trainer, pipeline  # noqa: F401

    for line in sys.stdin:
        if (child := os.fork()) == 0:
            print(_run(**json.loads(line)), file=replies, flush=True)
            os._exit(0)
        if status := os.waitpid(child, 0)[1]:
            print(json.dumps({"failure": f"the process died with status {status}"}), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
