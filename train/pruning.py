"""Drops the words of a checkpoint's vocabulary that a math problem is least likely to hold.

The given texts keep their tokens. Another text may be cut into smaller pieces, and none becomes unreadable to a
byte-level vocabulary.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from modeling_mwp.errors import MwpError
from modeling_mwp.modeling import MwpModel
from modeling_mwp.processing import MwpProcessor

_WORD = re.compile(r"(?:Ġ|##)?[A-Za-z][a-z]*")
_CHARACTER = re.compile(r".|##[ -~]", re.DOTALL)


def _choose(spec: dict[str, Any], needed: set[str], size: int) -> set[str]:
    """The `needed` tokens and single characters, then words from the commonest on. Each comes with its makings."""
    vocabulary, parts = spec["model"]["vocab"], dict[str, list[str]]()
    for pair in spec["model"].get("merges", []):
        parts.setdefault("".join(pair), []).extend(pair)
    kept: set[str] = set()

    def keep(token: str) -> None:
        if token not in kept:
            kept.add(token)
            for part in parts.get(token, ()):
                keep(part)

    for token in {*needed, *(token for token in vocabulary if _CHARACTER.fullmatch(token))}:
        keep(token)
    for token in filter(_WORD.fullmatch, sorted(vocabulary, key=vocabulary.get)):
        if len(kept) < size:
            keep(token)
    return kept


@torch.no_grad()
def prune_vocabulary(model: MwpModel, processor: MwpProcessor, texts: Iterable[str], size: int) -> MwpProcessor:
    """Shrinks `model`'s embeddings in place to about `size` rows, and returns its new processor."""
    old = processor.tokenizer
    spec, ids = json.loads(old.backend_tokenizer.to_str()), old.get_vocab()
    if spec["model"]["type"] not in ("BPE", "WordPiece") or spec["post_processor"]["type"] != "TemplateProcessing":
        raise MwpError("only a vocabulary like BERT's or ModernBERT's can be pruned")
    needed = {token["content"] for token in spec["added_tokens"] if token["special"]}
    for text in texts:
        needed.update(old.convert_ids_to_tokens(old.backend_tokenizer.encode(text).ids))
    new_ids = {token: index for index, token in enumerate(sorted(_choose(spec, needed, size), key=ids.get))}

    spec["model"]["vocab"] = new_ids
    if "merges" in spec["model"]:
        spec["model"]["merges"] = [pair for pair in spec["model"]["merges"] if "".join(pair) in new_ids]
    added = [token for token in spec["added_tokens"] if token["content"] in new_ids]
    spec["added_tokens"], spec["padding"] = [token | {"id": new_ids[token["content"]]} for token in added], None
    for special in spec["post_processor"]["special_tokens"].values():
        special["ids"] = [new_ids[token] for token in special["tokens"]]
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(spec)),
        model_max_length=old.model_max_length,
        **old.special_tokens_map,
    )

    config, rows = model.config.encoder_config, [ids[token] for token in new_ids]
    for name, value in list(vars(config).items()):
        if name.endswith("_token_id") and value is not None:
            setattr(config, name, rows.index(value) if value in rows else None)
    table = model.get_input_embeddings().get_parameter("weight")
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(table[rows], freeze=False))
    config.vocab_size = len(rows)
    return MwpProcessor(tokenizer, processor.settings, processor.max_tokens, processor.languages, processor.question)
