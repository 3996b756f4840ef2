"""Finding training problems that copy, or nearly copy, a held-out problem."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

THRESHOLD = 0.6

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million"
)
_IS_NUMBER = frozenset([*_NUMBER_WORDS.split(), *"零一二两三四五六七八九十百千万亿"])
_TOKEN = re.compile(r"\d+|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_GRAM = 3


def _tokens(text: str) -> tuple[str, ...]:
    """Words, or characters in Chinese. A run of numbers, such as `1,250.5` or "twenty-one", is one mask."""
    tokens: list[str] = []
    for token in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if token not in _IS_NUMBER and not token.isdigit():
            tokens.append(token)
        elif not tokens or tokens[-1] != "#":
            tokens.append("#")
    return tuple(tokens)


def _grams(tokens: tuple[str, ...]) -> set[tuple[str, ...]]:
    return set(zip(*(tokens[offset:] for offset in range(_GRAM)), strict=False))


class Overlap:
    """An index of held-out texts, blind to numbers, case, punctuation and spacing.

    A text matches if it is the same as one of them, or shares at least `threshold` of their word trigrams
    (shared, over all that either has).
    """

    def __init__(self, held_out_texts: Iterable[str], threshold: float = THRESHOLD) -> None:
        self.threshold = threshold
        distinct = dict.fromkeys(map(_tokens, held_out_texts))
        self._exact = {"".join(tokens) for tokens in distinct if tokens}
        holders = defaultdict(list)
        sizes = []
        for index, tokens in enumerate(distinct):
            grams = _grams(tokens)
            sizes.append(len(grams))
            for gram in grams:
                holders[gram].append(index)
        self._holders = {gram: np.array(indices, dtype=np.intp) for gram, indices in holders.items()}
        self._sizes = np.array(sizes)

    def matches(self, text: str) -> bool:
        tokens = _tokens(text)
        if "".join(tokens) in self._exact:
            return True
        grams = _grams(tokens)
        postings = [self._holders[gram] for gram in grams if gram in self._holders]
        needed = self.threshold * len(grams)
        if not postings or len(postings) < needed:
            return False
        shared = np.bincount(np.concatenate(postings))
        (close,) = np.nonzero(shared >= needed)
        return bool(np.any(shared[close] >= self.threshold * (len(grams) + self._sizes[close] - shared[close])))
