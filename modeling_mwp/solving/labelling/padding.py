"""Labels as the arrays that the losses take."""

from collections.abc import Sequence

import numpy as np

from ...settings import Settings
from .forms import IGNORE, FormLabel

Labels = list[list[tuple[int, ...]]]  # for each step, the correct choices of an operator and its operands


def pad_steps(labels: Sequence[Labels], quantities: list[int], settings: Settings) -> dict[str, np.ndarray]:
    steps, pairs = max(1, *map(len, labels)), len(settings.pair_operators)
    choices = max((len(step) for path in labels for step in path), default=1)
    first_result = len(settings.constants) + max(1, *quantities)
    padded = np.full((len(labels), steps, choices, 3), IGNORE, dtype=np.int64)
    members = np.zeros((len(labels), steps, first_result + steps), dtype=bool)
    for row, path in enumerate(labels):
        own_first = len(settings.constants) + quantities[row]  # results move along when quantities are padded
        for index, step in enumerate(path):
            for choice, (op, *operands) in enumerate(step):
                places = [place + (first_result - own_first) * (place >= own_first) for place in operands]
                padded[row, index, choice] = op, places[0], places[-1 if op < pairs else 0]
                if op >= pairs and not choice:
                    members[row, index, places] = True
    return {"labels": padded, "list_members": members} if settings.list_operators else {"labels": padded}


def pad_forms(forms: Sequence[FormLabel], quantities: int, tokens: int) -> dict[str, np.ndarray]:
    spans = np.zeros((len(forms), 1 + quantities, tokens), dtype=np.int64)
    for row, form in enumerate(forms):
        for pointer, start, length in form.spans:
            spans[row, pointer, start] = length
    classes = np.array([(form.style, form.reason, form.modifier, form.implied) for form in forms], dtype=np.int64)
    return {"form_classes": classes, "form_spans": spans}
