"""The `mwp` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

from typing import Any

import click

from .check import check
from .demo import demo
from .evaluate import evaluate
from .export import export
from .practice import practice
from .publish import publish
from .serve import serve
from .solve import solve
from .train import train


class _Verbatim(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """On Windows, click would take `2*3` for a pattern of file names, and `$x` for a variable."""
        return super().main(*args, windows_expand_args=False, **kwargs)


@click.group(cls=_Verbatim, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mwp-deepsets")
def mwp() -> None:
    """Solve math word problems exactly, step by step, on a CPU.

    Exit status: 0 all solved, 1 some problem has an error, 2 the command or a file is wrong.
    """


for command in (solve, check, practice, evaluate, train, export, publish, serve, demo):
    mwp.add_command(command)
