"""`mwp demo`."""

import os
import socket

import click

from ..errors import MwpError
from .common import model_options, reporting

HOST = "127.0.0.1"


def _check_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise MwpError(f"port {port} cannot be used ({cause}); choose another with --port") from None


def _stay_local() -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # Gradio starts by calling its own server, which fails by way of a proxy.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = f"{direct},{HOST}" if direct else HOST


@click.command()
@model_options
@click.option("--port", type=click.IntRange(1, 65535), default=7860, show_default=True, metavar="N", help=f"On {HOST}.")
def demo(model: str | None, revision: str | None, port: int) -> None:
    """Serve a page that solves problems, to this computer only."""
    with reporting():
        _check_port(port)  # before the slow imports

        from ..loading import load_solver

        solver = load_solver(model, revision)
        _stay_local()

        from ..serving.demo.launching import launch, wait
        from ..serving.demo.page import build_page

        page = build_page(solver)
        address = launch(page, HOST, port)
        click.echo(f"The demo is at {address} (Ctrl+C stops it)", err=True)
        wait(page)
