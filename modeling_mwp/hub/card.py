"""The model card: hub_card/card.md.jinja, filled in from a checkpoint, its training record and its results."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import limits
from ..configuration import TASK
from ..modeling import MwpModel
from ..processing import MwpProcessor
from ..resources import HUB_CARD
from ..solving.features import LANGUAGE_NAMES
from ..solving.solution import DOUBTFUL_BELOW
from .examples import CardExample, solve_examples
from .scores import GROUPS, Score, find_scores
from .training_data import Training, first_of_its_encoder, origin, stages, titles, training_sources, validation_sources

HUB_DATASETS = {"gsm8k": "openai/gsm8k", "mathqa": "allenai/math_qa"}  # those that their makers keep on the Hub
TAGS = [TASK, "math", "deep-sets", "custom_code", "endpoints-template"]


def _base_model(model: MwpModel, training: Training | None) -> str | None:
    """The encoder's Hub id; None for one that came from a folder."""
    settings = first_of_its_encoder(training)["settings"] if training else {}
    name = model.config.encoder_config.name_or_path
    if not settings.get("start_from"):  # such a run ignores its recipe's encoder
        name = settings.get("encoder", name)
    return name if re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name) and not Path(name).exists() else None


def _licence(encoders: str | None, non_commercial: bool) -> str | None:
    """The weights have the encoder's licence, narrowed by the data's. `other` stands for both at once."""
    if not non_commercial:
        return encoders
    return "cc-by-nc-4.0" if encoders in (None, "apache-2.0", "mit", "cc-by-4.0", "cc-by-nc-4.0") else "other"


def _widget(examples: Sequence[CardExample]) -> list[dict[str, object]]:
    return [
        {"example_title": one.title, "text": one.solution.problem, "output": {"text": str(one.solution)}}
        for one in examples
    ]


def _eval_result(score: Score) -> EvalResult:
    return EvalResult(
        task_type=TASK,
        task_name="Math word problem solving",
        dataset_type=HUB_DATASETS.get(score.dataset, score.dataset),
        dataset_name=score.title,
        dataset_split="test",
        metric_type="value_accuracy",
        metric_name="Value accuracy (%)",
        metric_value=round(100 * score.overall.accuracy, 1),
    )


def write_card(name: str, model: MwpModel, processor: MwpProcessor, training: Training | None, results: Path) -> str:
    """The text of README.md. `name` is what its code samples load."""
    runs = stages(training) if training else []
    encoder_licence = first_of_its_encoder(training).get("encoder_licence") if training else None
    sources = training_sources(training) if training else {}
    trained = {source.partition(":")[0] for source in training["sources"]} if training else set()
    scores = find_scores(results, training) if training else []
    examples = solve_examples(model, processor)
    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="other",  # under a task of transformers, the Hub would offer code that calls that task's pipeline
        language=[code for code in processor.languages if code != "other"],
        license=_licence(encoder_licence, any(source.non_commercial for source in sources)),
        base_model=_base_model(model, training),
        datasets=[hub_id for dataset, hub_id in HUB_DATASETS.items() if dataset in trained] or None,
        tags=TAGS,
        model_name=name.rpartition("/")[2],
        eval_results=[_eval_result(score) for score in scores] or None,
        widget=_widget(examples),
    )
    environment = Environment(
        loader=FileSystemLoader(HUB_CARD), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters.update(
        quoted=partial(json.dumps, ensure_ascii=False), number="{:,}".format, percent="{:.1%}".format
    )
    return environment.get_template("card.md.jinja").render(
        name=name,
        metadata=metadata,
        config=model.config,
        parameters=model.num_parameters(),
        processor=processor,
        languages=" and ".join(LANGUAGE_NAMES[code] for code in processor.languages),
        training=training,
        stages=runs,
        encoder_licence=encoder_licence,
        sources=sources,
        trained=trained,
        validation=titles(validation_sources(training)) if training else [],
        non_commercial_validation=titles(
            source for run in runs for source in validation_sources(run) if origin(source).non_commercial
        ),
        excluded=titles(training["settings"].get("exclude", [])) if training else [],
        scores=scores,
        groups=list(GROUPS),
        examples=examples,
        limits=limits,
        doubtful_below=DOUBTFUL_BELOW,
    )
