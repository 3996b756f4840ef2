"""A tiny checkpoint that solves `tiny.TEXTS`, with a made-up training record and result files."""

import json
from functools import cache

from tiny import overfit, tiny

from modeling_mwp.checkpoints import save_pretrained, write_json

TRAINING = {
    "recipe": "tiny",
    "track": "released",
    "seed": 3,
    "commit": "abc1234",
    "hardware": "a test's CPU",
    "settings": {
        "encoder": "org/tiny-encoder",
        "train": {"mawps": 1, "gsm8k": 1},
        "generated": 500,
        "unanswerable": 0,
        "exclude": ["svamp:test"],
    },
    "encoder_licence": "apache-2.0",
    "parameters": 1,
    "epochs": 2.0,
    "train_minutes": 0.1,
    "validation_accuracy": 0.625,
    "sources": {
        "mawps": {"problems": 1500},
        "gsm8k": {"problems": 2000},
        "corpus:en/primary-01.jsonl": {"problems": 30},
        "corpus:en/everyday-01.jsonl": {"problems": 12},
        "/home/someone/homework.csv": {"problems": 7},
    },
    "history": [{"by_source": {"asdiv-a:validation": 0.5, "gsm8k:held-out": 0.75}}],
}


@cache
def trained():
    """Shared: a test that changes the model takes a copy."""
    return overfit(*tiny(beam_size=4))


def save_bundled_form(folder):
    save_pretrained(*trained(), folder, bits=16, code=False)
    write_json(folder / "training.json", TRAINING)
    return folder


def write_result(folder, dataset, **changes):
    """30 of 40 one-step problems right, and 5 of 20 three-step problems with an unused number."""
    result = {name: TRAINING[name] for name in ("recipe", "seed", "commit", "validation_accuracy")}
    result["correct"] = [True] * 30 + [False] * 25 + [True] * 5
    result["confidence"] = [0.9] * 32 + [0.2] * 27 + [None]
    result["gold_steps"] = [1] * 40 + [3] * 20
    result["unused_quantities"] = [0] * 40 + [1] * 19 + [None]
    (folder / dataset).mkdir(parents=True)
    (folder / dataset / "tiny-seed3.json").write_text(json.dumps(result | changes))
