"""The public benchmarks: their files, splits, credit, licence and the paper's constants."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ..schema import KeyedProblem
from .download import DataFile
from .formats import Record, read_math23k, read_mawps, read_placeholder_row, read_svamp
from .gsm8k import read_gsm8k
from .mathqa import read_mathqa

_DEDUCTIVE = "allanj/Deductive-MWP/b482b27b722fa81c2741956ca3c046a9fe047398"
_SVAMP = "arkilpatel/SVAMP/689d7ccac74b9983a2ac7cc3b264f441b99e7c53"
_GSM8K = "openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c"
_APE210K = DataFile(
    "ape210k/valid.ape.json",
    "Chenny0808/ape210k/52c52ebb517fdcd3dc69e908cc45f8bb0a121094",
    "data/valid.ape.json",
    "98baa7ba095f0bd0de5c6aa884d2836a1de2ca3a",
)


@dataclass(frozen=True)
class Part:
    """A file and the reader of one of its records, which is also told the record's place, `train:17`."""

    file: DataFile
    read: Callable[[Record, str], KeyedProblem]


@dataclass(frozen=True)
class Benchmark:
    title: str
    language: str
    credit: str
    licence: str
    constants: tuple[Fraction, ...]  # the paper's; for a benchmark that it does not use, those it has for MAWPS
    splits: Mapping[str, tuple[Part, ...]]
    cross_validated: bool = False  # each part of `train` is a fold


def _constants(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


def _mawps(fold: int, blob: str) -> Part:
    name = f"test_{fold}.json"
    return Part(DataFile(f"mawps/{name}", _DEDUCTIVE, f"data/mawps-single-five-fold/{name}", blob), read_mawps)


def _svamp(name: str, path: str, blob: str) -> Part:
    return Part(DataFile(f"svamp/{name}", _SVAMP, path, blob), read_placeholder_row if ".csv" in name else read_svamp)


def _asdiv(fold: int, blob: str) -> Part:
    path = f"data/cv_asdiv-a/fold{fold}/dev.csv"
    return Part(DataFile(f"asdiv-a/fold{fold}.csv", _SVAMP, path, blob), read_placeholder_row)


def _math23k(split: str, blob: str) -> Part:
    path = f"data/math23k_train_valid_test/{split}23k_processed_nodup.json"
    return Part(DataFile(f"math23k/{split}.jsonl", _DEDUCTIVE, path, blob), read_math23k)


def _mathqa(split: str, blob: str) -> Part:
    published = f"mathqa_{split}_nodup_our_filtered.json"
    local = published if split == "test" else f"{split}.jsonl"
    return Part(DataFile(f"mathqa/{local}", _DEDUCTIVE, f"data/MathQA/{published}", blob), read_mathqa)


def _gsm8k(split: str, blob: str) -> Part:
    return Part(DataFile(f"gsm8k/{split}.jsonl", _GSM8K, f"grade_school_math/data/{split}.jsonl", blob), read_gsm8k)


_MAWPS_CONSTANTS = _constants("0.01 0.05 0.1 0.25 0.5 1 2 3 4 5 7 8 10 12 25 60 100")

BENCHMARKS: Mapping[str, Benchmark] = {
    "mawps": Benchmark(
        title="MAWPS",
        language="en",
        credit="Koncel-Kedziorski et al. 2016; folds by Jie et al. 2022",
        licence="none stated",
        constants=_MAWPS_CONSTANTS,
        splits={
            "train": (
                _mawps(0, "5b2e4bb27026886a8edc9dfaf50675415406ce86"),
                _mawps(1, "32421c7ae8e92640a14ad9437d0f6d113abee201"),
                _mawps(2, "77e020e138ff688fc65974e369df99ac9aeaeaeb"),
                _mawps(3, "b3b688f2cb58965bf598d7b4c12c1e6d5196d9bd"),
                _mawps(4, "068ffed1632fa7ff3043596f41d8ae5cd9d47f1e"),
            )
        },
        cross_validated=True,
    ),
    "svamp": Benchmark(
        title="SVAMP",
        language="en",
        credit="Patel et al. 2021",
        licence="MIT; the ASDiv part of the training split is CC BY-NC 4.0",
        constants=_MAWPS_CONSTANTS,
        splits={
            "train": (
                _svamp("train.csv", "data/mawps-asdiv-a_svamp/train.csv", "90abaed82cc207f87491afc1bcbc157e77402cd4"),
            ),
            "test": (_svamp("SVAMP.json", "SVAMP.json", "aad093525105c6331581d7082250b9c22578271e"),),
        },
    ),
    "asdiv-a": Benchmark(
        title="ASDiv-A",
        language="en",
        credit="Miao et al. 2020; folds by Patel et al. 2021",
        licence="CC BY-NC 4.0",
        constants=_MAWPS_CONSTANTS,
        splits={
            "validation": (
                _asdiv(0, "ec69fe12fe638462fe8d88de6b503273641ca89d"),
                _asdiv(1, "df74acbe8a278cd4d28db0cf99848702f9cc26d9"),
                _asdiv(2, "1c29965daf39e3a9a0b9c8defbc5a398227ee439"),
            ),
            "test": (
                _asdiv(3, "f9a4a23afa1874da7c90e022092d1573e318e491"),
                _asdiv(4, "ce1f7689d5a0f7c2daf6217bc101a73a074d829d"),
            ),
        },
    ),
    "math23k": Benchmark(
        title="Math23k",
        language="zh",
        credit="Wang et al. 2017",
        licence="none stated",
        constants=_constants("1 3.14"),
        splits={
            "train": (_math23k("train", "9c2c9d2806d59581e30c40ac6ef2299e1a02ac03"),),
            "validation": (_math23k("valid", "d92667514b100e3659b62e5bfabb20160759ed23"),),
            "test": (_math23k("test", "141b741b81db21aef91fb65e09f2225e766be094"),),
        },
    ),
    "mathqa": Benchmark(
        title="MathQA",
        language="en",
        credit="Amini et al. 2019; filtered by Jie et al. 2022",
        licence="Apache-2.0",
        constants=_constants("0.25 0.2778 0.5 1 2 3 3.1416 3.6 4 5 6 10 12 52 60 100 180 360 1000 3600"),
        splits={
            "train": (_mathqa("train", "74e85f9141b36f050c2beb02fa8725dc9784d506"),),
            "validation": (_mathqa("dev", "67e3cc04ed0ea5ec95d049ac3dcdc7179ec518e2"),),
            "test": (_mathqa("test", "4f9af287b033c15a057a621f5a925cb98b244f7a"),),
        },
    ),
    "gsm8k": Benchmark(
        title="GSM8K",
        language="en",
        credit="Cobbe et al. 2021",
        licence="MIT",
        constants=_MAWPS_CONSTANTS,
        splits={
            "train": (_gsm8k("train", "7d97154b91aef28d01c3301741c81ce90039a4b1"),),
            "test": (_gsm8k("test", "e4c2ff4942b9a78bd74f04141224c11e28d12dc9"),),
        },
    ),
    "ape210k": Benchmark(
        title="Ape210K",
        language="zh",
        credit="Zhao et al. 2020; its validation file alone",
        licence="none stated",
        constants=_constants("1 3.14"),
        splits={"train": (Part(_APE210K, read_math23k),)},
    ),
}


def trained_on(settings: Mapping[str, Any], dataset: str, split: str = "test", fold: int | None = None) -> bool:
    """Whether a run with these recipe `settings` trained on problems of this split; with no `fold`, of any fold."""
    mixtures = [settings, *settings.get("rounds", ())]
    trained = {name.partition(":")[0] for mixture in mixtures for name in mixture.get("train", ())}
    if "svamp" in trained and dataset in ("mawps", "asdiv-a"):  # SVAMP's training split is made of these two
        return True
    other_folds = BENCHMARKS[dataset].cross_validated and (fold is None or fold != settings.get("fold"))
    return dataset in trained and (split == "train" or other_folds)
