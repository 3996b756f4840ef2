"""`mwp serve`."""

import signal
from contextlib import suppress

import click

from .common import LOOPBACK, listening, model_options, reporting

DRAIN_SECONDS = 120  # the longest that a full queue should take
WARM_UP = ("Ada has 3 pens and buys 4. How many has she?", "小明有3支笔，又买了4支，一共有几支？")


@click.command()
@model_options
@click.option("--host", default=LOOPBACK, show_default=True, help="Any other lets in whoever can reach it.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N", help="0: any.")
def serve(model: str | None, revision: str | None, host: str, port: int) -> None:
    """Serve /solve, /check and /practice over HTTP."""
    with reporting(), listening(host, port) as listener:
        import uvicorn

        from ..loading import load_solver
        from ..serving.http.app import build_app

        solver = load_solver(model, revision)
        solver.solve(WARM_UP)
        config = uvicorn.Config(
            build_app(solver), access_log=False, log_level="warning", timeout_graceful_shutdown=DRAIN_SECONDS
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn drains, and then raises the signal again
        with suppress(KeyboardInterrupt):
            address = f"[{host}]" if ":" in host else host
            click.echo(f"Serving at http://{address}:{listener.getsockname()[1]} (Ctrl+C stops it)", err=True)
            uvicorn.Server(config).run([listener])
