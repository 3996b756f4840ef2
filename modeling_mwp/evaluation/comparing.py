"""Two models on the same rows."""

import math
from collections.abc import Sequence

Z = 1.96  # for 95%


def compare(first: Sequence[bool], second: Sequence[bool]) -> dict[str, float | list[float]]:
    """The first's accuracy less the second's, with a 95% interval that is paired by row.

    The interval is that of Bonett and Price (2012), which holds for few rows, and where the two nearly always agree.
    """
    pairs = list(zip(first, second, strict=True))
    won, lost = pairs.count((True, False)), pairs.count((False, True))
    up, down = ((count + 1) / (len(pairs) + 2) for count in (won, lost))
    width = Z * math.sqrt((up + down - (up - down) ** 2) / (len(pairs) + 2))
    return {
        "value_accuracy": sum(second) / len(pairs),
        "difference": (won - lost) / len(pairs),
        "interval": [max(-1.0, up - down - width), min(1.0, up - down + width)],
        "only_this_right": won,
        "only_other_right": lost,
    }
