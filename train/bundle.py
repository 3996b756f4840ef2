"""Make a finished run a bundled checkpoint, in 8 bits: python train/bundle.py RUN_FOLDER [--name NAME] [--words N]"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from modeling_mwp.checkpoints import load_pretrained, save_pretrained, write_json
from modeling_mwp.cli.common import reporting
from modeling_mwp.data.corpus import load_corpus_with_report
from modeling_mwp.errors import MwpError
from modeling_mwp.reading.language import detect_language
from modeling_mwp.solving.locating import BUNDLED_MODELS, TRAINING_NAME, read_json
from pruning import prune_vocabulary


@click.command(help=__doc__)
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--name", type=click.Choice(list(BUNDLED_MODELS)), default="small", show_default=True)
@click.option("--words", type=click.IntRange(1), help="Keep about so many tokens, the corpus's among them.")
def main(run: Path, name: str, words: int | None) -> None:
    with reporting(), TemporaryDirectory() as scratch:
        model, processor = load_pretrained(run)
        record = read_json(run / TRAINING_NAME)
        if name != "small" and name.removeprefix("large-") not in processor.languages:
            raise MwpError(f"{run} does not know the language of {name}")
        if not model.config.units or processor.question != "asking":
            raise MwpError(
                f"a bundled model reads units and the sentence that asks, and {run} does not: name it as --model"
            )
        if words is not None:
            texts = load_corpus_with_report(Path(__file__).parent / "corpus")[0]["problem"]
            known = [text for text in texts if detect_language(text) in processor.languages]
            processor = prune_vocabulary(model, processor, known, words)
        save_pretrained(model, processor, Path(scratch), bits=8, code=False)
        write_json(Path(scratch, TRAINING_NAME), record)
        for old in BUNDLED_MODELS[name].glob("model*.safetensors*"):  # they may be cut into other shards
            old.unlink()
        BUNDLED_MODELS[name].mkdir(exist_ok=True)
        for file in Path(scratch).iterdir():
            shutil.copyfile(file, BUNDLED_MODELS[name] / file.name)


if __name__ == "__main__":
    main()
