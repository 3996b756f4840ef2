"""`mwp export`."""

from pathlib import Path

import click

from ..data.output import printable
from .common import model_options, reporting

results_option = click.option(
    "--results-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where `mwp evaluate --results-dir` wrote this model's results. Default: the project's own.",
)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--name", metavar="ORG/NAME", help="What the card's code samples load. Default: DIR's name.")
@results_option
@model_options
def export(folder: Path, name: str | None, results_dir: Path | None, model: str | None, revision: str | None) -> None:
    """Write a complete Hugging Face repository to a new or empty DIR."""
    with reporting():
        from ..hub.export import export as write

        files = write(folder, model, revision, name, results_dir)
        size = sum(file.stat().st_size for file in files)
        click.echo(printable(f"wrote {len(files)} files, {size / 1e6:.1f} MB, to {folder}"), err=True)
