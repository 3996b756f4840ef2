"""Finding the parts: by their labels, as sums side by side, or as questions in a row."""

import re
from dataclasses import replace

from ..language import HAN, Language, detect_language
from ..normalization import normalize_spacing
from ..numerals.passage import caseless
from ..question import has_question_word
from ..rounding import read_rounding
from ..tracked_text import TrackedText, rewrites
from ..worksheet import strip_worksheet
from .assembly import Part, assemble, check_parts, count_quantities, span_of
from .questions import Question, Sentences, find_questions, is_written, written_value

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
    rf"|(?:(?<![^\n])|(?<=[.?!。:] )|(?<=[?。])|(?<=[=_)] )|(?<=[\d)])(?= ?[A-D]\.)|(?<=\d )(?=[a-dA-D]\.))"
    rf"(?P<dotted>{_NAME})(?:\.(?=\s|[{HAN}])|、|(?<=[A-D])\.(?=[-\d]))"
    rf"|\b(?:(?i:part|question) |Q|问题)(?P<named>{_NAME})[:.)]"
)
_CUE = caseless(  # a text with under two of these has one question, which saves looking at it sentence by sentence
    r"\?|=|_+|\( ?\)|□|\n(?=[\d(])|(?:多少|[几求])[^,，。.;?]*\??|[写说]出|算|列式|帮我|"
    r"\band (?:how|what)|(?:left|have) how|"
    r"\b(?:find|calculate|compute|determine|out|evaluate|convert|tell|count|give|state|solve|estimate|express|say|add|"
    r"price|write|name|report|tally|quote|round)\b|(?<=[.?,]\s)(?:total|sum|average|change|turn|put|predict|figure|record|recover|cost|value|project)\b"
)
_ITEM_END = rewrites((r"(?:[\s,，;、]|\band\b)+\Z|\A\s+", ""))
_TAKES_ITEMS = caseless(r"\b(?:round|simplify|reduce|write|convert|express|evaluate|solve)\b|计算|解方程|化简|口算")
_FOR_EVERY_PART = caseless(r"\banswers\b|\b(?:each|all|both)\b|π|\bpi\b")
_BARE_VALUE = re.compile(r"\W*-?[\d.,/ ()]+\D{0,12}")
_LEADS_ON = caseless(r"(?:\b(?:of|for|in|on|to|by|from|at|with|after|buy|nearest|these|following|find|calculate)|:)\Z")
_EACH = caseless(r"\b(?:each|these|the following) (?:number|amount|fraction|decimal|value)s?")
_BETWEEN_SUMS = re.compile(r"\n|[;，] ?|, |(?<=[\d=_?)□]) (?=[\d(]|[_□]+ ?[-+×*÷]|[a-z] ?[-+=])(?!\( ?\)(?! ?[-+×*÷]))")


def split_parts(text: TrackedText) -> list[Part]:
    """One part for each question, in order. A text with no more than one is its own part, less any choices."""
    plain, rounding = read_rounding(text)
    if rounding and text.string.startswith(plain.string.rstrip(".")) and not read_rounding(plain)[1]:
        sums = _split(plain)
        if len(sums) > 1 and all(is_written(part.text) for part in sums):
            return [replace(part, rounding=rounding) for part in sums]
    return _split(text)


def _split(text: TrackedText) -> list[Part]:
    labelled = _find_labels(text.string)
    parts = _sums(text) if not labelled else []
    if not parts and (labelled or len(_CUE.findall(text.string)) > 1):
        language = detect_language(text.string)
        parts = next(filter(None, (_labelled(text, labels, language) for labels in labelled)), [])
        parts = parts or _sums(text) or _in_a_row(text, language)
    check_parts(len(parts))
    return parts if len(parts) > 1 or (parts and parts[0].span is None) else [Part(text)]


def _find_labels(text: str) -> list[list[re.Match[str]]]:
    """Each series of two labels or more that count up in one style, the earliest first."""
    labels = list(_LABEL.finditer(text))
    found = []
    for style in ("bracketed", "closed", "dotted", "named") if len(labels) > 1 else ():
        for names in _SERIES:
            series: list[re.Match[str]] = []
            for label in (label for label in labels if label[style] in names):
                place = names.index(label[style])
                if series and place == names.index(series[-1][style]) + 1:
                    series.append(label)
                elif len(series) < 2 and (not place or not re.search(r"\d", text[: label.start()])):
                    series = [label]  # an earlier one was the whole problem's number
            found += [series] * (len(series) > 1)
    return sorted(found, key=lambda series: series[0].start())


def _sums(text: TrackedText) -> list[Part]:
    """Written sums that stand side by side or one below another, under a heading or none."""
    string, pieces, start = text.string, [], 0
    if string.count("=") < 2 and not re.search(r"[\d)?_] ?[\n;]\s?[-\d(]", string):
        return []
    for gap in _BETWEEN_SUMS.finditer(string):
        piece = string[start : gap.start()]
        awaits_a_side = piece.endswith("=") and re.search(
            r"[_?□]|\( ?\)|\b[a-wyz]\b|\d[a-z]\b(?! ?\d)|\bx ?[-+]", piece
        )
        if gap[0] != " " or ("=" in piece and not awaits_a_side and "=" in string[gap.end() :]):
            pieces.append(text[start : gap.start()])
            start = gap.end()
    pieces.append(text[start:])
    sums = [piece for piece in pieces if re.search(r"[\d)_?□a-z] ?[-+×*÷/=^x] ?[-\d(_?□]", piece.string)]
    if len(sums) < 2 or written_value(text):
        return []
    check_parts(len(sums))
    heading = text[: string.index(sums[0].string)]
    others = [
        piece for piece in pieces[pieces.index(sums[0]) :] if piece not in sums and re.search(r"\d", piece.string)
    ]
    has_system = any(len(set(re.findall(r"(?<![a-z])[a-z](?![a-z])", one.string))) > 1 for one in sums[:1])
    if others or has_system or not all(is_written(one) for one in (heading + sums[-1], *sums)):
        return []
    return [Part(heading + one, span_of(one)) for one in sums]


def _labelled(text: TrackedText, labels: list[re.Match[str]], language: Language) -> list[Part]:
    head = text[: labels[0].start()].rewrite(_ITEM_END)
    ends = [label.start() for label in labels[1:]] + [len(text.string)]
    items = [text[label.end() : end].rewrite(_ITEM_END) for label, end in zip(labels, ends, strict=True)]
    if not all(item.string for item in items):
        return []
    check_parts(len(items))
    read = [find_questions(item, language, labelled=True) for item in items]
    # "Give your answers in cm." after the last item is for every one.
    last = re.search(r"[.?。](?=\s|\Z|[^\x00-\x7f])|\Z", items[-1].string)
    cut = last.start() if last else 0
    phrases, ending = [*items[:-1], items[-1][:cut]], items[-1][cut:]
    are_values = all(_BARE_VALUE.fullmatch(item.string) for item in phrases)
    stem = re.split(r"[.?!]\s|。", head.string)[-1]
    takes_values = _LEADS_ON.search(stem.rstrip(":")) or (_TAKES_ITEMS.search(stem) and not is_written(head))
    if are_values and (each := _EACH.search(head.string)):
        return [Part(head[: each.start()] + item + head[each.end() :], span_of(item)) for item in phrases]
    if are_values and not takes_values:  # they are choices
        return [Part(head)] if is_written(head) or (has_question_word(stem) and stem[-1] != "?") else []
    for joint in "\n", " ":
        if not head.string.endswith("?") and all(is_written(head + joint + item + ending) for item in phrases):
            return [Part(head + joint * bool(head.string) + item + ending, span_of(item)) for item in phrases]
    are_sentences = all(asked or item.string[-1] in ".。" for item, (_, asked, _) in zip(items, read, strict=True))
    if are_sentences and any(asked for _, asked, _ in read):
        is_numbered = not head.string and labels[0][0].strip("(").startswith(tuple("123456789"))
        if is_numbered and all(
            asked and count_quantities([item]) > 1 for item, (_, asked, _) in zip(items, read, strict=True)
        ):
            return [Part(item, span_of(asked[-1].asking)) for item, (_, asked, _) in zip(items, read, strict=True)]
        return _with_own_questions(head, read, language)
    if not stem or stem[-1] in ".?!" or not (has_question_word(stem) or _TAKES_ITEMS.search(stem)):
        return []
    head = head[: len(head.string.rstrip(":"))] + (" " if language != "zh" else "")
    closed = [item[: len(item.string.rstrip(".?。"))] for item in phrases]
    return [Part(head + item + (ending if ending.string else "."), span_of(item)) for item in closed]


def _with_own_questions(head: TrackedText, items: list[Sentences], language: Language) -> list[Part]:
    """Labelled items that are whole sentences. One with no plain question, after one that has, asks with its last."""
    story, questions, between = find_questions(head, language) if "?" in head.string else ([], [], [])
    story += between if questions else [normalize_spacing(strip_worksheet(head))] * (bool(head.string) and not story)
    stated: list[TrackedText] = []
    for _, asked, trailing in items:
        if not asked and trailing and (questions or not count_quantities(trailing)):
            asked = [Question(trailing.pop(), trailing)]
            trailing = []
        if asked:
            asked[0].stated[:0], stated = stated, []
            asked[-1].after += trailing
        else:
            stated += trailing
        questions += asked
    closing = [one for one in questions[-1].after if _FOR_EVERY_PART.search(one.string) or not count_quantities(story)]
    questions[-1].after = [one for one in questions[-1].after if one not in closing]
    return assemble(story, questions, closing)


def _in_a_row(text: TrackedText, language: Language) -> list[Part]:
    story, questions, trailing = find_questions(text, language)
    if len(questions) < 2 or written_value(text):  # "Solve 2x = 8. What is x?"
        return []
    return assemble(story, questions, trailing)
