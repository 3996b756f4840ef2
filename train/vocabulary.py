"""Gives an English checkpoint Chinese words, each placed near the English words of like meaning.

A multilingual sentence encoder, the donor, gives a word and its translation much the same vector. A linear map from
those vectors to the checkpoint's own embeddings is fitted on English words, and then applied to Chinese ones.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from tokenizers import AddedToken
from tokenizers.models import WordPiece
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from modeling_mwp.errors import MwpError
from modeling_mwp.modeling import MwpModel
from modeling_mwp.processing import MwpProcessor
from modeling_mwp.reading.language import HAN

ANCHORS = 6000  # English words that the map is fitted on: a vocabulary lists the commonest first
OWN_SHARE = 0.5  # of the donor's input embedding, which keeps apart the words that the map would merge
PUNCTUATION = dict(zip("，。？！、：；（）", ",.?!,:;()", strict=True))
_CHINESE = re.compile(f"[{HAN}]+")


def _is_common(character: str) -> bool:
    """Whether it is among the 3,755 everyday characters of GB 2312."""
    return b"\xb0" <= character.encode("gb2312", errors="ignore") < b"\xd8"


def choose_words(tokenizer: Any, texts: Iterable[str]) -> list[str]:
    """Of the donor's Chinese pieces: everyday characters, those of `texts`, and words that `texts` use thrice."""
    texts = list(texts)
    characters = set("".join(texts))
    uses = Counter(piece for text in texts for piece in tokenizer.backend_tokenizer.encode(text).tokens)
    pieces = sorted(filter(_CHINESE.fullmatch, tokenizer.get_vocab()))
    return [one for one in pieces if (uses[one] >= 3 if len(one) > 1 else one in characters or _is_common(one))]


def _meanings(donor: Any, tokenizer: Any, words: Sequence[str]) -> Tensor:
    """Each word's vector as a sentence of its own, about the mean of them all, which stands for their language."""
    vectors = []
    for start in range(0, len(words), 256):
        batch = tokenizer(list(words[start : start + 256]), padding=True, return_tensors="pt")
        vectors.append((donor(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1))
    return _centred(nn.functional.normalize(torch.cat(vectors)))


def _centred(vectors: Tensor) -> Tensor:
    return nn.functional.normalize(vectors - vectors.mean(0))


@torch.no_grad()
def add_chinese(model: MwpModel, processor: MwpProcessor, donor_name: str, texts: Iterable[str]) -> MwpProcessor:
    """Grows `model`'s embeddings in place, and returns its new processor. English is tokenised and solved as before.

    The processor still refuses Chinese: training on some lifts that.
    """
    if "zh" in processor.languages:
        raise MwpError("the checkpoint was trained on Chinese, and would lose what it knows of it")
    if not isinstance(processor.tokenizer.backend_tokenizer.model, WordPiece):
        raise MwpError("only a WordPiece vocabulary, such as BERT's, can be given Chinese words")
    donor, donor_tokenizer = AutoModel.from_pretrained(donor_name).eval(), AutoTokenizer.from_pretrained(donor_name)
    tokenizer, table = processor.tokenizer, model.get_input_embeddings().get_parameter("weight")
    vocabulary = tokenizer.get_vocab()
    english = sorted(filter(re.compile("[a-z]{2,}").fullmatch, vocabulary), key=vocabulary.get)[:ANCHORS]
    if not (words := choose_words(donor_tokenizer, texts)):
        raise MwpError(f"{donor_name} has no Chinese words to give")

    known, targets = _meanings(donor, donor_tokenizer, english), table[[vocabulary[word] for word in english]]
    middle = targets.mean(0)
    mapping = torch.linalg.solve(known.T @ known + torch.eye(known.shape[1]), known.T @ (targets - middle))
    mapped = nn.functional.normalize(_meanings(donor, donor_tokenizer, words) @ mapping)
    own = donor.get_input_embeddings().weight[donor_tokenizer.convert_tokens_to_ids(words)]
    turn = torch.randn(own.shape[1], table.shape[1], generator=torch.Generator().manual_seed(0))
    vectors = middle + _centred(mapped + OWN_SHARE * _centred(own @ turn)) * (targets - middle).norm(dim=1).mean()
    marks = table[tokenizer.convert_tokens_to_ids(list(PUNCTUATION.values()))]

    tokens = [*words, *PUNCTUATION]
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in tokens])
    model.encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    model.config.encoder_config.vocab_size = len(tokenizer)
    grown = model.get_input_embeddings().get_parameter("weight")
    grown[tokenizer.convert_tokens_to_ids(tokens)] = torch.cat([vectors, marks])
    return MwpProcessor(tokenizer, processor.settings, processor.max_tokens, processor.languages, processor.question)
