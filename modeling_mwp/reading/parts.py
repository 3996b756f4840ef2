"""A text that asks several questions, cut into one text for each: the shared story, and that question alone."""

import re
from dataclasses import dataclass, field

from ..errors import ProblemError
from ..limits import MAX_PARTS
from .language import HAN, Language, detect_language
from .normalization import normalize_spacing
from .numerals.finding import find_numerals
from .numerals.passage import Passage, caseless
from .question import find_sentences, has_question_word
from .rounding import read_rounding
from .tracked_text import TrackedText, rewrites
from .worksheet import BLANK, strip_worksheet, word_blanks
from .written import read_written

_SERIES = (
    list("abcdefghijklmnopqrstuvwxyz"),
    list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    "i ii iii iv v vi vii viii ix x xi xii".split(),  # noqa: SIM905
    [str(number) for number in range(1, 100)],
)
_NAME = r"[a-zA-Z]|[ivx]{2,4}|\d\d?"
_LABEL = re.compile(
    rf"(?<![A-Za-z])(?:(?i:part|question) )?[(\[](?P<bracketed>{_NAME})[)\]][.:]?(?!班| ?[+×*÷/^=])"
    rf"|(?<![^\s.?!。,，;:])(?P<closed>{_NAME})\)(?<![-+×*÷/^] ..)(?<![-+×*÷/^] ...)"
    rf"|(?:(?<![^\n])|(?<=[.?!。:] )|(?<=[?。]))(?P<dotted>{_NAME})(?:\.(?=\s|[{HAN}])|、)"
    rf"|\b(?:(?i:part|question) |Q)(?P<named>{_NAME})[:.)]"
)
_CUE = caseless(  # a text with under two of these has one question, which saves looking at it sentence by sentence
    r"\?|=|_+|\( ?\)|□|\n(?=[\d(])|多少|[几求算出]|\band (?:how|what)|(?:left|have) how|"
    r"\b(?:find|calculate|compute|determine|out|evaluate|convert|tell|count|give|state|solve|estimate|express|say|add|"
    r"price|write|name|report|tally|quote|round)\b|(?:^|[.?,]\s)(?:total|sum|average|change|turn|put)\b"
)
_ANSWER_BLANKS = rewrites(
    (rf"(?i)(?<=\?)\s*(?:answer ?:|答:)? ?\$?{BLANK}(?:[^\d?\n]{{0,12}}(?=\n))?(?! ?[-+×*÷=])", "")
)
_ITEM_END = rewrites((r"(?:[\s,，;、]|\band\b)+\Z|\A\s+", ""))
_UNKNOWN_MARK = re.compile(r"(?<=[-+×*÷/^])\?|\?(?= ?[+×*÷/^=])|\?(?=[^\"]*\" [a-z])|\?(?=\")(?<!\A)")
_BARE_VALUE = re.compile(r"\W*[\d.,/ ]+\D{0,12}")
_TAKES_ITEMS = caseless(r"\b(?:round|simplify|reduce|write|convert|express|evaluate|solve)\b|计算|解方程|化简|口算")
_ONLY_AN_ORDER = caseless(
    r"(?:please )?(?:(?:solve|estimate)\b[^\d]*|(?:calculate|compute|evaluate|work(?: it)? out|find(?: out)?|what is)"
    r"(?: it| this| the (?:answer|following))?[.?!:]*)|(?:(?:列式)?计算|多少)[.?!:]*"
)
_FINDS_THINGS = caseless(r"(?!find|calculate).+\bfind \$?\d+\b(?! ?[-+×*÷/%]).*\.")  # "You dig, then find 5 coins."
_LEAD = caseless(r"^.+,(?= (?:how|what)\b)")
_YES_OR_NO = caseless(r"(?:^|, )(?:is|are|was|were|do|does|did|will|can|could|has|have)\b|[吗嘛]|(.)不\1")
_INSTRUCTION = caseless(
    r"\(|(?:please )?(?:round|show|explain|answer|leave|simplify|use|take|hint)\b|"
    r".*\b(?:your|the) (?:final )?answers?\b|得数|结果|保留|精确"
)
# Orders that ask for a number, beyond those that `find_question` prefers to the last sentence.
_ORDER = caseless(
    r"(?:[^,]+, )?(?:now |then |please )?(?:express|state|give|say|total|add (?:up|together)|sum|price|write|name|"
    r"report|tally|quote|average|(?:change|turn|put) .* in(?:to)?|round \d)\b(?! (?:is|was|of|for)\b|:)|"
    r"请?(?:算|写出|说出|列式)"
)
_FOR_EVERY_PART = caseless(r"\banswers\b|\b(?:each|all|both)\b|π|\bpi\b")
_GOES_ON = caseless(
    r"\b(?:(?:s?he|they|we|i|you|it|is|are|(?-i:[A-Z][a-z]+)) then|^then|after(?:wards| that| this)|^later|^next)\b"
    r"|接着|然后|后来|(?<![\d几])[又再]"
)
_ADDS = caseless(r"(?:\d|\b(?:one|two|three|four|five|six|ten)) more\b(?! \w* ?than)|\banother\b")
_CONDITION = caseless(
    r"^(?:if|when|after|suppose|given that|assuming) (.+), (?=[^,]*$)|(?<!^)\b(?:if|when|after) (.+?)[.?]*$"
)
_SUPPOSES = re.compile("如果|若|假如|要是")


@dataclass(frozen=True)
class Part:
    text: TrackedText
    span: tuple[int, int] | None = None  # of its question in the text as given, where there are several


def _span(text: TrackedText) -> tuple[int, int]:
    return text.source(0, len(text.string))


@dataclass
class _Question:
    asking: TrackedText
    stated: list[TrackedText] = field(default_factory=list)  # whole sentences, which hold for the later parts too
    supposed: list[TrackedText] = field(default_factory=list)  # clauses that lead up to the question
    after: list[TrackedText] = field(default_factory=list)


_Sentences = tuple[list[TrackedText], list[_Question], list[TrackedText]]  # the story, its questions, and what follows


def split_parts(text: TrackedText) -> list[Part]:
    """One part for each question, in order; the text itself where it has no more than one."""
    labelled = _find_labels(text.string)
    if not labelled and len(_CUE.findall(text.string)) < 2:
        return [Part(text)]
    language = detect_language(text.string)
    parts = next(filter(None, (_labelled(text, labels, language) for labels in labelled)), None)
    parts = parts or _sums_in_lines(text) or _in_a_row(text, language)
    if len(parts) > MAX_PARTS:
        raise ProblemError(f"The problem asks {len(parts)} questions; the limit is {MAX_PARTS} questions.")
    return parts if len(parts) > 1 else [Part(text)]


def _find_labels(text: str) -> list[list[re.Match[str]]]:
    """Each series of two labels or more that count up in one style, the earliest first."""
    labels = list(_LABEL.finditer(text))
    found = []
    for style in ("bracketed", "closed", "dotted", "named") if len(labels) > 1 else ():
        for names in _SERIES:
            series: list[re.Match[str]] = []
            for label in labels:
                if len(series) == 1 and label[style] == names[0]:  # the first was the whole problem's number
                    series.clear()
                if len(series) < len(names) and label[style] == names[len(series)]:
                    series.append(label)
            found += [series] * (len(series) > 1)
    return sorted(found, key=lambda series: series[0].start())


def _is_written(text: TrackedText) -> bool:
    text, rounding = read_rounding(text)
    try:
        return read_written(strip_worksheet(text), rounding is not None) is not None
    except ProblemError:
        return True


def _sums_in_lines(text: TrackedText) -> list[Part]:
    lines = [text[line.start() : line.end()] for line in re.finditer(r".+", text.string)]
    heading = lines.pop(0) + "\n" if lines and not re.search(r"\d\W*[-+×*÷/=^x]", lines[0].string) else text[:0]
    is_whole = (re.search(r"\d", line.string) and not re.match(r"[+×*÷=]|- ", line.string) for line in lines)
    if len(lines) < 2 or not all(is_whole) or not all(map(_is_written, lines)):
        return []
    return [Part(heading + line, _span(line)) for line in lines]


def _labelled(text: TrackedText, labels: list[re.Match[str]], language: Language) -> list[Part]:
    head = text[: labels[0].start()].rewrite(_ITEM_END)
    ends = [label.start() for label in labels[1:]] + [len(text.string)]
    items = [text[label.end() : end].rewrite(_ITEM_END) for label, end in zip(labels, ends, strict=True)]
    if not all(item.string for item in items):
        return []
    is_open = bool(head.string) and head.string[-1] not in ".?!。"
    if all(_is_written(head + "\n" + item) for item in items) and not head.string.endswith("?"):
        return [Part(head + "\n" + item if head.string else item, _span(item)) for item in items]
    read = [_questions(item, language, labelled=True) for item in items]
    if any(questions for _, questions, _ in read) and all(
        q or item.string[-1] in ".。" for item, (_, q, _) in zip(items, read, strict=True)
    ):
        return _with_own_questions(head, read, language)
    stem = re.split(r"[.?!]\s|。", head.string)[-1]
    stem_asks = has_question_word(stem) or _TAKES_ITEMS.search(stem)
    are_choices = head.string.endswith(":") and all(_BARE_VALUE.fullmatch(item.string) for item in items)
    if not is_open or not stem_asks or (are_choices and not re.search(r"\b(?:of|for|in|these|following):", stem)):
        return []
    head = head[: len(head.string.rstrip(":"))] + (" " if language != "zh" else "")
    last, *closing = re.finditer(r".+?(?:[.?。](?!\d)|\Z)", items[-1].string, re.DOTALL)
    ending = items[-1][last.end() :] if closing else items[-1][:0]  # "Give your answers in cm." is for every part
    items[-1] = items[-1][: last.end()]
    mark = last[0][-1] if last[0][-1] in ".?。" else "."
    return [Part(head + item + mark * (item.string[-1] not in ".?。") + ending, _span(item)) for item in items]


def _with_own_questions(head: TrackedText, items: list[_Sentences], language: Language) -> list[Part]:
    """Labelled items that are whole sentences. One with no plain question, after one that has, asks with its last."""
    story, questions, between = _questions(head, language) if "?" in head.string else ([], [], [])
    story += between if questions else [normalize_spacing(strip_worksheet(head))] * (bool(head.string) and not story)
    stated: list[TrackedText] = []
    for _, asked, trailing in items:
        if not asked and trailing and (questions or not _count(trailing)):
            asked = [_Question(trailing.pop(), trailing)]
            trailing = []
        if asked:
            asked[0].stated[:0], stated = stated, []
            asked[-1].after += trailing
        else:
            stated += trailing
        questions += asked
    closing = [one for one in questions[-1].after if _FOR_EVERY_PART.search(one.string) or not _count(story)]
    questions[-1].after = [one for one in questions[-1].after if one not in closing]
    return _assemble(story, questions, closing)


def _in_a_row(text: TrackedText, language: Language) -> list[Part]:
    story, questions, trailing = _questions(text, language)
    if len(questions) < 2:
        return []
    try:
        if read_written(strip_worksheet(text)):  # "Solve 2x = 8. What is x?"
            return []
    except ProblemError:
        pass
    return _assemble(story, questions, trailing)


def _questions(text: TrackedText, language: Language, labelled: bool = False) -> _Sentences:
    clean = normalize_spacing(word_blanks(strip_worksheet(text).rewrite(_ANSWER_BLANKS)))
    questions: list[_Question] = []
    pending: list[TrackedText] = []
    sentences = find_sentences(_UNKNOWN_MARK.sub("#", clean.string), language)
    for index, ((start, end), asks) in enumerate(sentences):
        sentence, is_last = clean[start:end], index == len(sentences) - 1
        is_first = not questions and not pending
        if (
            _ORDER.match(sentence.string)
            and not _INSTRUCTION.match(sentence.string)
            and sentence.string[-1] not in ",:"
        ):
            asks = asks or labelled or not is_first
        elif labelled and is_last and not questions:
            asks = asks or has_question_word(sentence.string) or _is_written(sentence)
        elif asks and not labelled:
            asks = _is_a_question(sentence.string, language, is_first, is_last or sentences[index + 1][1])
        if asks and not _ONLY_AN_ORDER.fullmatch(sentence.string) and not _FINDS_THINGS.fullmatch(sentence.string):
            whole = len(pending)
            while whole and language == "zh" and pending[whole - 1].string[-1] in ",:":
                whole -= 1
            if not whole and not questions and not labelled:  # the story runs on into its first question
                whole = next(
                    (i for i, clause in enumerate(pending) if i and _SUPPOSES.match(clause.string)), len(pending)
                )
            supposed = pending[whole:]
            if questions and not pending and clean.string[:start].endswith("and "):  # "If ..., how ... and how ...?"
                first = questions[-1]
                supposed = first.supposed or [
                    first.asking[: len(lead[0])] for lead in _LEAD.finditer(first.asking.string)
                ]
            questions.append(_Question(sentence, pending[:whole], supposed))
            pending = []
        elif questions and not pending and _INSTRUCTION.match(sentence.string) and not is_last:
            questions[-1].after.append(sentence)
        else:
            pending.append(sentence)
    if labelled:
        return [], questions, pending
    if not questions:
        return pending, [], []
    story, questions[0].stated = questions[0].stated, []
    return story, questions, pending


def _is_a_question(sentence: str, language: Language, is_first: bool, ends_the_story: bool) -> bool:
    """Not a statement that ends in a stray "?", nor a clause of the story that happens to hold 多少."""
    if sentence.endswith(","):
        return ends_the_story
    if has_question_word(sentence) or "=" in sentence or re.match(r"(?i)how |wh(?:o|at|ich|en|ere) ", sentence):
        return True
    if language == "zh":
        return bool(_YES_OR_NO.search(sentence) or re.search("[呢谁哪]|什么", sentence))
    return not is_first and not _INSTRUCTION.match(sentence)


def _count(sentences: list[TrackedText]) -> int:
    text = " ".join(sentence.string for sentence in sentences)
    try:
        numerals = find_numerals(Passage(text, detect_language(text), tokenised=False))
    except ProblemError:  # the part that holds it says why
        return 2
    return sum(numeral.role == "quantity" for numeral in numerals)


def _assemble(story: list[TrackedText], questions: list[_Question], closing: list[TrackedText]) -> list[Part]:
    parts = []
    shared = _count([*story, *closing])
    for index, question in enumerate(questions):
        own = [*question.stated, *question.supposed, question.asking, *question.after]
        count, said = _count(own), " ".join(sentence.string for sentence in own)
        goes_on = any(_GOES_ON.search(sentence.string) for sentence in own)
        earlier: list[TrackedText] = []
        if goes_on or shared or count < 2:
            for other in questions[:index]:
                earlier += [*other.stated, *(one for one in other.after if not _INSTRUCTION.match(one.string))]
                lacks_numbers = shared + count + _count(earlier) < 2 and not _is_written(question.asking)
                if goes_on or lacks_numbers or _is_premise(other):
                    earlier += _given_in(other, whole=lacks_numbers or _is_premise(other) or bool(_ADDS.search(said)))
        joined = TrackedText.of("")
        for sentence in (*story, *earlier, *own, *closing):
            joined = (
                joined + sentence + (" " if re.search(r"[.?!,;:]\W?$", sentence.string) else _mark(sentence, question))
            )
        parts.append(Part(joined[:-1], _span(question.asking)))
    return parts


def _mark(sentence: TrackedText, question: _Question) -> str:
    return "? " if sentence is question.asking and not re.search(r"[=_]", sentence.string) else ". "


def _is_premise(question: _Question) -> bool:
    """ "Is $20 enough? How much more does he need?" """
    text = question.asking.string
    return not has_question_word(text) and bool(_YES_OR_NO.search(text))


def _given_in(question: _Question, whole: bool) -> list[TrackedText]:
    """What a question supposes: its condition as a sentence or else, with `whole`, itself if it has a number."""
    if condition := _CONDITION.search(question.asking.string):
        return [question.asking[slice(*condition.span(condition.lastindex or 0))]]
    return [*question.supposed, *[question.asking] * (whole and _count([question.asking]) > 0)]
