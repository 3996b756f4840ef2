"""The model and processor that a run starts from."""

import copy
import logging
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import torch
from huggingface_hub import ModelCard
from tokenizers import AddedToken
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..algebra.operators import OPERATORS
from ..checkpoints import load_pretrained
from ..configuration import MwpConfig
from ..errors import MwpError
from ..modeling import MwpModel
from ..processing import MwpProcessor
from ..settings import FORMAT_VERSION, Settings
from ..solving.features import QUANT_TOKEN
from ..solving.locating import first_line
from .recipe import Recipe
from .teacher import Teacher

SWITCHES = {"mark_count", "operator_gates", "magnitudes", "units", "answer_form"}
ADDABLE = {"constants", "operators", *SWITCHES}  # the settings that fine-tuning may add to a checkpoint
BLUR = 0.5  # how much of its random start a new row keeps, so that two new constants differ

logger = logging.getLogger(__name__)


def _load_encoder(recipe: Recipe) -> tuple[Any, Any]:
    try:
        config = AutoConfig.from_pretrained(recipe.encoder)
        if unknown := [name for name in recipe.encoder_settings if not hasattr(config, name)]:
            raise MwpError(f"its config has no {', '.join(unknown)}")
        if config.is_encoder_decoder:
            raise MwpError("it is an encoder-decoder model, and an encoder alone is needed")
        # Each architecture has its own names for its dropouts.
        dropouts = [name for name, value in vars(config).items() if "dropout" in name and isinstance(value, float)]
        changes: Any = {} if recipe.encoder_dropout is None else dict.fromkeys(dropouts, float(recipe.encoder_dropout))
        if (layers := recipe.encoder_settings.get("num_hidden_layers")) and getattr(config, "layer_types", None):
            changes["layer_types"] = config.layer_types[:layers]
        encoder, report = AutoModel.from_pretrained(
            recipe.encoder, dtype=torch.float32, output_loading_info=True, **changes | recipe.encoder_settings
        )
        if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            logger.warning("%d of the encoder's weights are not pretrained, such as %s", len(missing), missing[0])
        return encoder, AutoTokenizer.from_pretrained(recipe.encoder, **recipe.tokenizer_settings)
    except Exception as error:  # transformers answers a wrong setting or file with many types
        changed = f" with {recipe.encoder_settings}" if recipe.encoder_settings else ""
        raise MwpError(f"cannot load the encoder {recipe.encoder!r}{changed}: {first_line(error)}") from None


def encoder_licence(name: str) -> str | None:
    """What the card of this Hub model or folder states."""
    try:
        return ModelCard.load(Path(name, "README.md") if Path(name).is_dir() else name).data.get("license")
    except Exception:  # no card, no connection or bad YAML: the model's own card will then claim no licence
        return None


def _add_quantity_token(encoder: Any, tokenizer: Any) -> None:
    """The new token starts as the average small number, so the encoder reads it as one from the first step."""
    numbers = tokenizer([f" {number}" for number in range(2, 50)], add_special_tokens=False)["input_ids"]
    tokenizer.add_tokens([AddedToken(QUANT_TOKEN, lstrip=True, special=True, normalized=False)], special_tokens=True)
    if len(tokenizer) > encoder.get_input_embeddings().num_embeddings:
        encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    with torch.no_grad():
        table = encoder.get_input_embeddings().weight
        table[tokenizer.convert_tokens_to_ids(QUANT_TOKEN)] = table[[ids[-1] for ids in numbers]].mean(0)


def _by_operator(settings: Settings) -> dict[str, list[str]]:
    """The layers whose rows belong to operators, with those operators."""
    last = 4 * settings.mlp_layers
    return {
        f"decoder.constructor.sides.{last}.": [one for one in settings.pair_operators if not OPERATORS[one].family],
        "decoder.gates.by_operator.": settings.operators,
        "decoder.lists.membership.": settings.list_operators,
        "decoder.lists.operators.": settings.list_operators,
    }


def with_additions(model: MwpModel, additions: dict[str, Any]) -> MwpModel:
    """Keeps every trained weight. A new constant comes after the old ones, and starts near their average."""
    old, config = model.config, cast(MwpConfig, copy.deepcopy(model.config))
    added = Settings.from_values(additions | {"operators": old.operators + additions.get("operators", [])})
    config.operators, config.format_version = added.operators, FORMAT_VERSION
    if "constants" in additions:
        config.constants = config.constants + [new for new in added.constants if new not in config.constants]
    for name in additions.keys() & SWITCHES:
        if getattr(config, name) and not additions[name]:
            raise MwpError(f"start_from keeps that checkpoint's settings: {name} cannot be turned off")
        setattr(config, name, additions[name])
    grown = MwpModel(config)
    weights, before, after = grown.state_dict(), _by_operator(old), _by_operator(config)
    for name, trained in model.state_dict().items():
        if ordered := re.fullmatch(r"(decoder\.constructor\.layers\.)(\d+)(.*)", name):
            name = f"{ordered[1]}{config.operators.index(old.operators[int(ordered[2])])}{ordered[3]}"
        if layer := next((layer for layer in before if name.startswith(layer)), None):
            places = [after[layer].index(symbol) for symbol in before[layer]]
            weights[name].view(len(after[layer]), -1)[places] = trained.view(len(places), -1)
            continue
        if 0 < len(trained) < len(weights[name]):
            weights[name][len(trained) :] = trained.mean(0) + BLUR * weights[name][len(trained) :]
        weights[name][: len(trained)] = trained
    return grown


def _settings(recipe: Recipe, teacher: Teacher | None) -> dict[str, Any]:
    if teacher is None:
        return recipe.model
    if fixed := sorted({*recipe.model} - {"attention_blocks", "beam_size"}):
        raise MwpError(f"a teacher lends its decoder, with that decoder's settings: remove {', '.join(fixed)}")
    taught = asdict(Settings.from_values(vars(teacher.model.config)))
    return taught | {"format_version": FORMAT_VERSION, "calibration": [1.0, 0.0]} | recipe.model


def build(recipe: Recipe, languages: Sequence[str], teacher: Teacher | None = None) -> tuple[MwpModel, MwpProcessor]:
    if recipe.start_from is not None:
        of_encoder = ("encoder_settings", "tokenizer_settings", "encoder_dropout")
        changed = [name for name in of_encoder if getattr(recipe, name) not in ({}, None)]
        if fixed := sorted({*recipe.model} - ADDABLE) + changed:
            raise MwpError(f"start_from keeps that checkpoint's settings: remove {', '.join(fixed)}")
        model, old = load_pretrained(recipe.start_from)
        model = with_additions(model, recipe.model) if recipe.model else model
        model.config.calibration = [1.0, 0.0]
        languages = sorted({*old.languages, *languages})
        return model, MwpProcessor(old.tokenizer, vars(model.config), old.max_tokens, languages, recipe.question)

    encoder, tokenizer = _load_encoder(recipe)
    _add_quantity_token(encoder, tokenizer)
    model = MwpModel(MwpConfig(encoder_config=encoder.config, **_settings(recipe, teacher)))
    if teacher is not None:
        teacher.lend_decoder(model)
    weights = encoder.state_dict()
    model.encoder.load_state_dict({name: weights[name] for name in model.encoder.state_dict()})
    # RoBERTa and its kin keep their first two positions for padding.
    max_tokens = min(tokenizer.model_max_length, getattr(encoder.config, "max_position_embeddings", 514) - 2)
    return model, MwpProcessor(tokenizer, vars(model.config), max_tokens, languages, recipe.question)
