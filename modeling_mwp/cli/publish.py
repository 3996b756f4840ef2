"""`mwp publish`."""

from pathlib import Path

import click

from ..data.output import printable
from .common import model_options, reporting
from .export import results_option


@click.command()
@click.argument("repo_id", metavar="ORG/NAME")
@click.option("--private/--public", default=True, help="Visibility of a new repository. Default: private.")
@click.option("--dry-run", is_flag=True, help="List the files and upload nothing. Needs no token.")
@results_option
@model_options
def publish(
    repo_id: str, private: bool, dry_run: bool, results_dir: Path | None, model: str | None, revision: str | None
) -> None:
    """Upload a model and its card to the Hugging Face Hub, in one commit."""
    with reporting():
        from ..hub import publish as hub

        if not dry_run:
            click.echo(printable(hub.publish(repo_id, model, revision, results_dir, private)))
            return
        for name, size in hub.dry_run(repo_id, model, revision, results_dir).items():
            click.echo(f"{size:13,}  {name}")
        click.echo(f"Dry run: nothing was sent to {repo_id} ({'private' if private else 'public'} if new).", err=True)
