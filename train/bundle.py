"""Make a finished run the bundled checkpoint: python train/bundle.py RUN_FOLDER"""

from pathlib import Path

import click

from modeling_mwp.checkpoints import load_pretrained, save_pretrained, write_json
from modeling_mwp.cli.common import reporting
from modeling_mwp.solving.locating import BUNDLED, TRAINING_NAME, read_json


@click.command(help=__doc__)
@click.argument("run", type=click.Path(path_type=Path))
def main(run: Path) -> None:
    with reporting():
        model, processor = load_pretrained(run)
        record = read_json(run / TRAINING_NAME)
        save_pretrained(model, processor, BUNDLED, half=True, code=False)
        write_json(BUNDLED / TRAINING_NAME, record)


if __name__ == "__main__":
    main()
