"""`mwp demo`."""

import os

import click

from .common import LOOPBACK, listening, model_options, reporting


def _stay_local() -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    # Gradio starts by calling its own server, which fails by way of a proxy.
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = f"{direct},{LOOPBACK}" if direct else LOOPBACK


@click.command()
@model_options
@click.option(
    "--port", type=click.IntRange(1, 65535), default=7860, show_default=True, metavar="N", help=f"On {LOOPBACK}."
)
def demo(model: str | None, revision: str | None, port: int) -> None:
    """Serve a page that solves problems, to this computer only."""
    with reporting():
        listening(LOOPBACK, port).close()  # before the slow imports

        from ..loading import load_solver

        solver = load_solver(model, revision)
        _stay_local()

        from ..serving.demo.launching import launch, wait
        from ..serving.demo.page import build_page

        page = build_page(solver)
        address = launch(page, LOOPBACK, port)
        click.echo(f"The demo is at {address} (Ctrl+C stops it)", err=True)
        wait(page)
