"""From a word to its unit, and the unit that is written at a place in a text."""

import re

from ..numerals.passage import caseless
from .table import UNITS, Unit

READINGS: dict[str, tuple[Unit, ...]] = {}
for _unit in sorted(UNITS, key=lambda unit: unit.system == "yuan"):  # 分 is more often a minute
    for _word in {*(name for pair in _unit.spellings for name in pair), *_unit.symbols, *_unit.chinese}:
        READINGS[_word] = (*READINGS.get(_word, ()), _unit)

_NO_UNIT_BEFORE = {
    "分": "之成给别配数", "角": "形板尺", "时": "间候刻", "周": "长围岁", "年": "级龄", "月": "份饼季", "日": "记",
    "毛": "巾衣线笔", "两": "个位次人种", "米": "饭", "升": "高到级", "天": "平", "星期": "一二三四五六日天几",
}  # fmt: skip
CHINESE_NAME = "|".join(
    word + (f"(?![{_NO_UNIT_BEFORE[word]}])" if word in _NO_UNIT_BEFORE else "")
    for word in sorted(READINGS, key=len, reverse=True)
    if word[0] >= "一"
)
ENGLISH_NAME = r"(?:(?:square|sq|cubic|cu|fluid|fl|metric)\.? )?[a-z]+[²³]?"
_NAME = caseless(
    rf"[ -]?(?:个(?=小时|星期|钟头|季度|世纪))?(?P<word>(?:km/hr?|m/s|mi/h)\b|{ENGLISH_NAME}|{CHINESE_NAME}|[¢$£€])"
)
_INCH_GOES_ON = caseless(
    r"[.,;?!)]|$| (?:long|around|across|wide|tall|high|deep|thick|by|and|of|[x×=]|(?:long|short|tall)er)(?!\w)"
)


def units_named(word: str) -> tuple[Unit, ...]:
    """Every unit that a word may name, the likeliest first: "pounds" are a mass, or else money."""
    return READINGS.get(word.lower().replace(".", ""), ())


def unit_named(word: str) -> Unit | None:
    return next(iter(units_named(word)), None)


def unit_after(text: str, position: int) -> re.Match[str] | None:
    """The unit that follows a number ending at `position`, in the group `word`."""
    match = _NAME.match(text, position)
    if not match or not units_named(match["word"]) or match["word"] == "C":
        return None
    return None if match["word"].lower() == "in" and not _INCH_GOES_ON.match(text, match.end()) else match
