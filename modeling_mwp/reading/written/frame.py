"""The words around mathematics: do they only say to work it out, or do they make it part of a story?"""

import re

from ..language import word_set
from ..numerals.passage import caseless
from .notation import HAS_NUMBER

RUN = "§"  # stands for a run of mathematics

# All that may be said in the same sentence without changing what is asked.
_ORDER_WORDS = word_set(
    """a add addition algebra algebraically all an and answer answers are arithmetic as at be blank blanks box by
    calculate calculation calculator can change check column complete compute convert correct could decimal determine
    divide division do does down each equal equals equation equations equivalent evaluate exact exactly express
    expression figure fill final find following for form fraction gap get give given go goes head help here hey how i if
    improper in into is it its let linear long lowest math maths me mean mental mentally method missing mixed much
    multiplication multiply now number numbers numerical of off operations order ordinary out percent percentage please
    problem proportion
    put question quick reduce replace replaces represent result s satisfies sentence short should show simplest
    simplified simplify so solution solve space stand standard statement subtract subtraction sum symbol system tell
    terms that the then this to total true turn u unknown us use using value variable we what whats when where which
    will with without work working would write you your"""
)
_ORDER_PHRASES = caseless(
    r"makes? (?:[a-z]+ ){0,4}(?:true|correct)|(?:shown |(?<=tion )|(?<=sion )|(?<=sum ))below|missing [a-z]+|"
    r"root of the equation|multi-step|#+|"
    "计算|口算|心算|笔算|竖式|脱式|递等式|简便|简算|巧算|运算|方法|算一算|填一填|算式|式子|解方程|解比例|方程|未知数|比值|化简|约分|"
    "最简|假分数|带分数|百分数|分数|小数|表示|结果|得数|答案|括号|方框|横线|空格|合适|适当|下面|下列|各题|直接|写出|等于|多少|已知|如果|"
    "那么|应该|帮我|一下|怎样|取?近似[数值]|四舍五入法?|[求解算填空把将化写改成为是得的值数里中内上在应请用列能要就则若当时问题约几呢啊吗出该]"
)
_OF_ROUNDING = caseless(rf"\b(?:round(?:ed)?|up|down)\b|(?<={RUN}) ?(?:[a-z]+\b(?<!\bof)|[千分厘毫]?[米克升]|[元吨])")
# A label or a remark may say anything but these, which ask for something other than the value.
_CHANGES_THE_TASK = caseless(
    r"remainder|estimat|approx|round|digit|factor|multiple\b|reciprocal|inverse|opposite|doubl|tripl|twice|hal[fv]|"
    r"\bsquare|\bcube|\broot|\bmeans|\bbase\b|binary|\bmod|defin|denot|greater|\bless|larger|smaller|compar|numerator|"
    r"denominator|\bratio|\bdate|\bpages|score|perimeter|\barea|\bages?\b|range|phone|absolute|quotient|"
    r"[=+×*÷<>≤≥≠~@※⊕¢余估商积倍]|"
    r"的[和差]|倒数|相反数|定义|规定|表示|进制|[个十百末]位|因数|一半|分[子母]|比较|周长"
)
_ASKS = caseless(r"\b(?:how|what|which|who|find|calculate|compute|evaluate|solve|simplify|work out)\b|多少|几|求|计算")
_ORDERS_IT = caseless(rf"\b(?:calculate|compute|evaluate|solve|work out) {RUN}(?! ?[a-z])")


def frame_of(text: str, runs: list[re.Match[str]]) -> str:
    ends = [0, *(run.end() for run in runs)]
    starts = [*(run.start() for run in runs), len(text)]
    return RUN.join(runs[0].string[start:end] for start, end in zip(ends, starts, strict=True))


def is_only_an_order(frame: str, runs: list[re.Match[str]], is_rounded: bool) -> bool:
    """Whether each sentence gives the order to work the runs out, or is a label or a remark."""
    if re.search(
        rf"(?i){RUN} of\b|add to {RUN}|{RUN} (?:to|from) \w+ (?:answer|result)|(?:answer|result) by {RUN}", frame
    ):
        return False
    sentences = re.findall(r"[^.?!:;。\n]+", _OF_ROUNDING.sub("", frame) if is_rounded else frame)
    asks_itself = any("=" in run[0] for run in runs) or any(RUN in one and _ASKS.search(one) for one in sentences)
    has_blank = len(runs) == 1 and re.search(r"=\W*$|[_□?]|\( ?\)", runs[0][0])
    last = max(index for index, sentence in enumerate(sentences) if RUN in sentence)
    letters = set(re.findall(r"(?<![a-z])[a-z](?![a-z])", " ".join(run[0] for run in runs).lower()))
    for index, sentence in enumerate(sentences):
        rest = _ORDER_PHRASES.sub(" ", sentence.lower())
        if {*re.findall(r"[^\W_]+|[<>≤≥≠~@※⊕¢]", rest)} <= _ORDER_WORDS | letters:
            continue
        if RUN in sentence:
            is_label = has_blank and sentence.rstrip().endswith(RUN) and not _ASKS.search(sentence)
            is_remark = (is_label or _ORDERS_IT.search(sentence)) and not HAS_NUMBER.search(rest)
        else:  # numbers in a story cannot change the value of a sum that is asked for after it
            is_remark = not _ASKS.search(sentence) and ((index < last and asks_itself) or not HAS_NUMBER.search(rest))
        if not is_remark or _CHANGES_THE_TASK.search(sentence):
            return False
    return True
