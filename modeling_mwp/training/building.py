"""The model and processor that a run starts from."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import AddedToken
from transformers import AutoConfig, AutoModel, AutoTokenizer

from ..checkpoints import load_pretrained
from ..configuration import MwpConfig
from ..errors import MwpError
from ..features import QUANT_TOKEN
from ..locating import first_line
from ..modeling import MwpModel
from ..processing import MwpProcessor
from .recipe import Recipe

logger = logging.getLogger(__name__)


def _load_encoder(recipe: Recipe) -> tuple[Any, Any]:
    try:
        config = AutoConfig.from_pretrained(recipe.encoder)
        if unknown := [name for name in recipe.encoder_settings if not hasattr(config, name)]:
            raise MwpError(f"its config has no {', '.join(unknown)}")
        if config.is_encoder_decoder:
            raise MwpError("it is an encoder-decoder model, and an encoder alone is needed")
        encoder, report = AutoModel.from_pretrained(
            recipe.encoder, dtype=torch.float32, output_loading_info=True, **recipe.encoder_settings
        )
        if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
            logger.warning("%d of the encoder's weights are not pretrained, such as %s", len(missing), missing[0])
        return encoder, AutoTokenizer.from_pretrained(recipe.encoder)
    except Exception as error:  # transformers answers a wrong setting or file with many types
        changed = f" with {recipe.encoder_settings}" if recipe.encoder_settings else ""
        raise MwpError(f"cannot load the encoder {recipe.encoder!r}{changed}: {first_line(error)}") from None


def _add_quantity_token(encoder: Any, tokenizer: Any) -> None:
    """The new token starts as the average small number, so the encoder reads it as one from the first step."""
    numbers = tokenizer([f" {number}" for number in range(2, 50)], add_special_tokens=False)["input_ids"]
    tokenizer.add_tokens([AddedToken(QUANT_TOKEN, lstrip=True, special=True, normalized=False)], special_tokens=True)
    if len(tokenizer) > encoder.get_input_embeddings().num_embeddings:
        encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    with torch.no_grad():
        table = encoder.get_input_embeddings().weight
        table[tokenizer.convert_tokens_to_ids(QUANT_TOKEN)] = table[[ids[-1] for ids in numbers]].mean(0)


def build(recipe: Recipe, languages: Sequence[str]) -> tuple[MwpModel, MwpProcessor]:
    if recipe.start_from is not None:
        if recipe.model or recipe.encoder_settings:
            raise MwpError("start_from keeps that checkpoint's settings: remove [model] and encoder_settings")
        model, old = load_pretrained(recipe.start_from)
        model.config.calibration = [1.0, 0.0]
        languages = sorted({*old.languages, *languages})
        return model, MwpProcessor(old.tokenizer, old.settings, old.max_tokens, languages, recipe.question)

    encoder, tokenizer = _load_encoder(recipe)
    _add_quantity_token(encoder, tokenizer)
    model = MwpModel(MwpConfig(encoder_config=encoder.config, **recipe.model))
    weights = encoder.state_dict()
    model.encoder.load_state_dict({name: weights[name] for name in model.encoder.state_dict()})
    # RoBERTa and its kin keep their first two positions for padding.
    max_tokens = min(tokenizer.model_max_length, getattr(encoder.config, "max_position_embeddings", 514) - 2)
    return model, MwpProcessor(tokenizer, vars(model.config), max_tokens, languages, recipe.question)
