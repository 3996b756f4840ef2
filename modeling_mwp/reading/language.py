"""Tell English from Chinese, and both from the languages that the reader does not know."""

import re
from typing import Literal

Language = Literal["en", "zh", "other"]
HAN = r"\u3400-\u4dbf\u4e00-\u9fff"

_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile(r"[\u3041-\u3096\u30a1-\u30fa]")
_WORD = re.compile(rf"[^\W\d_{HAN}]+")
_LATIN_END = "\u024f"
_VIETNAMESE = re.compile(r"[\u1ea0-\u1ef9ơưđ]")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ENGLISH = word_set(
    """the of and is are were has have had how many much what which if each there he she they it his her their with
    for to from does did find left more than than total that this at by be will you per all costs cost plus minus"""
)
# Function words and question words that are neither English words nor common names.
_FOREIGN = word_set(
    """el los las una unos y que cuántos cuántas cuánto cuantos cuantas cuanto cuál tiene tienen hay cada por para
    con más quedan su sus es si se le les une des du et est sont il elle ils combien dans chaque pour avec sur au aux
    quel quelle reste ont de la un en der das und ist sind ein eine einen einem wie viele viel sie er mit für von
    noch jede jeder hat im zu gibt kostet quanti quante quanto di che ha sono ogni gli della nel uma os tem com são
    quantos quantas ele ela em não het een hoeveel heeft zijn hij zij och har många hur är og hvor mange ile jest się
    na kolik je kaç ve bir tane berapa dan yang ada memiliki dengan ilan ang ng mga ngapi kuinka monta hány câte și
    hai hain kitne ke paas"""
)


def detect_language(text: str) -> Language:
    han = len(_HAN.findall(text))
    if len(_KANA.findall(text)) * 10 > max(han, 10):
        return "other"
    words = _WORD.findall(text.lower())
    other_script = sum(len(word) for word in words if len(word) > 1 and min(word) > _LATIN_END)
    latin = [word for word in words if min(word) <= _LATIN_END]
    if other_script > han + sum(map(len, latin)):
        return "other"
    if han > sum(len(word) > 2 for word in latin):
        return "zh"
    english = sum(word in _ENGLISH for word in latin)
    foreign = {word for word in latin if word in _FOREIGN or _VIETNAMESE.search(word)} - {"y"}
    return "other" if len(foreign) >= 2 and len(foreign) > english else "en"


def is_wordless(text: str) -> bool:
    """Whether it is only digits, signs and lone letters, as in "3x + 5 = 11": the same text in every language."""
    return not _HAN.search(text) and all(len(word) == 1 for word in _WORD.findall(text))
