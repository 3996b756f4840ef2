"""`mwp train`, which is also the command behind `train/run.py`."""

import os
from contextlib import nullcontext
from pathlib import Path

import click

from ..errors import MwpError
from ..resources import TRAIN
from .common import reporting


def _push(repo_id: str, folder: Path, private: bool) -> None:
    from ..hub.publish import publish

    try:
        click.echo(f"published {publish(repo_id, folder, private=private)}", err=True)
    except MwpError as error:
        again = f"mwp publish {repo_id} --model {folder}{'' if private else ' --public'}"
        raise MwpError(f"{error}\nThe model is safe in {folder}; to try again: {again}") from None


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--recipe", "name", default="quick", show_default=True, help="A built-in recipe, or a .toml file.")
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
@click.option("--output-dir", type=click.Path(path_type=Path), help="Default: runs/RECIPE-seedN.")
@click.option("--resume", is_flag=True, help="Go on from the output folder's snapshot, if it has one.")
@click.option("--finish", is_flag=True, help="Train no further: make the checkpoint from the folder's snapshot.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change a setting: model.max_steps=5.")
@click.option("--seed", type=int, help="Short for --set seed=N.")
@click.option("--tracker", "trackers", multiple=True, help="An accelerate tracker, such as tensorboard or wandb.")
@click.option("--push-to-hub", metavar="ORG/NAME", help="Publish the finished model.")
@click.option("--private/--public", default=True, help="Visibility of a new Hub repository. Default: private.")
@click.pass_obj
def train(
    home: Path | None,
    name: str,
    data_dir: Path | None,
    output_dir: Path | None,
    resume: bool,
    finish: bool,
    overrides: tuple[str, ...],
    seed: int | None,
    trackers: tuple[str, ...],
    push_to_hub: str | None,
    private: bool,
) -> None:
    """Train a solver from a recipe."""
    home = home or TRAIN  # `train/run.py` names its own clone, whose recipes may be newer than the installed ones
    with reporting():
        from filelock import Timeout

        from ..training.launching import launcher_overrides
        from ..training.recipe import load_recipe

        changes = [*launcher_overrides(), *overrides, *([] if seed is None else [f"seed={seed}"])]
        recipe = load_recipe(name, home / "recipes", changes)
        if data_dir is not None and not data_dir.is_dir():
            raise MwpError(f"the data folder {data_dir} does not exist")

        from ..data.sources import Sources  # before `hub`, which would ask a light install for the smaller extra

        if os.environ.get("RANK", "0") != "0":  # only the main process talks to the Hub
            push_to_hub = None
        if push_to_hub is not None:
            from ..hub.publish import check_target

            check_target(push_to_hub, private)  # now, not after hours of training

        from ..training.snapshot import run_lock
        from ..training.trainer import Run

        sources = Sources(home / "corpus", data_dir, recipe.fold, recipe.held_out)
        folder = output_dir or Path("runs", f"{recipe.name}-seed{recipe.seed}")
        run = Run(recipe, sources, folder, resume or finish, list(trackers))
        try:
            with run_lock(folder) if run.accelerator.is_main_process else nullcontext():
                run.finish() if finish else run.train()
        except Timeout:
            raise MwpError(f"another process is training in {folder}: choose another --output-dir") from None
        if push_to_hub is not None:
            _push(push_to_hub, folder, private)
