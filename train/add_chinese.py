"""Give an English checkpoint Chinese words, ready for training: python train/add_chinese.py CHECKPOINT FOLDER"""

from pathlib import Path

import click

from modeling_mwp.checkpoints import load_pretrained, quiet, save_pretrained, write_json
from modeling_mwp.cli.common import reporting
from modeling_mwp.data.sources import Sources
from modeling_mwp.errors import MwpError
from modeling_mwp.solving.locating import TRAINING_NAME, locate, read_json
from vocabulary import add_chinese

DONOR = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@click.command(help=__doc__)
@click.argument("checkpoint")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--data-dir", type=click.Path(path_type=Path), help="The benchmarks' folder. Default: download them.")
def main(checkpoint: str, folder: Path, data_dir: Path | None) -> None:
    with reporting(), quiet():
        if (folder / "config.json").exists():
            raise MwpError(f"{folder} already holds a model: choose another folder")
        model, processor = load_pretrained(checkpoint)
        sources = Sources(Path(__file__).parent / "corpus", data_dir)
        texts = [row["problem"] for name in ("math23k", "corpus:zh") for row in sources.load(name)]
        save_pretrained(model, add_chinese(model, processor, DONOR, texts), folder)
        if (record := locate(checkpoint) / TRAINING_NAME).exists():
            write_json(folder / TRAINING_NAME, read_json(record) | {"chinese_words_from": DONOR})


if __name__ == "__main__":
    main()
