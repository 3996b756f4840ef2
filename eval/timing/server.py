"""`mwp serve` in a process of its own, to be measured from outside."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

import psutil

from modeling_mwp.cli.common import LOOPBACK
from modeling_mwp.errors import MwpError


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    port: int

    def post(self, route: str, body: dict[str, Any]) -> bytes:
        with closing(HTTPConnection(LOOPBACK, self.port)) as connection:
            connection.request("POST", route, json.dumps(body), {"Content-Type": "application/json"})
            if (reply := connection.getresponse()).status != 200:
                raise MwpError(f"{route} replied with status {reply.status}")
            return reply.read()

    def megabytes(self) -> int:
        return round(self.process.memory_info().rss / 1e6)


def command(model: str | None, name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "modeling_mwp", name, *arguments, *(["--model", model] if model else [])]


@contextmanager
def serving(model: str | None) -> Iterator[Server]:
    with subprocess.Popen(command(model, "serve", "--port", "0"), stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr is not None
            if not (port := re.search(r"^Serving at .*:(\d+)", line := process.stderr.readline())):
                raise MwpError(f"the server did not start: {line}")
            yield Server(psutil.Process(process.pid), int(port[1]))
        finally:
            process.terminate()
