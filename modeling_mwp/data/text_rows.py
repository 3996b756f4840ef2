"""Plain text: where one problem of a worksheet ends and the next begins."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

from .rows import Row, bad_row
from .wording import ANSWER_SECTION, ASKS, ENDED, KEY, LABEL, NUMBER, is_sum, is_title, is_whole, unlabelled

MAX_LINES = 200  # of one problem, and of what is looked at together
LONG_PARAGRAPH = 12  # lines
WIDEST = 130  # characters of a hard-wrapped line

_OPENS_A_QUESTION = re.compile(r"(?i)(?:how|what|which|who|find|calculate|work out)\b|[^，。,]*(?:多少|几)")
_EQUATION = re.compile(r"(?!.*[^\W\d]{3}).*=.+")
_TRAILER = re.compile(r"\(?(?:Show|Explain|Give|Write|Round|Use|Check|Hint|Note|Assume)\b.*\.\)?$|\(?[A-E][.)] |请")


@dataclass(frozen=True)
class _Line:
    number: int
    text: str
    after_blank: bool
    in_list: bool  # among lines that are mostly whole problems
    in_long_run: bool  # among more lines than a paragraph has
    question_follows: bool  # on this line or a later one, before the next blank
    next_text: str


def read_text(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    """One row for each problem. The heading that it stands under is its field `heading`."""
    heading: dict[str, str] = {}
    waiting: list[Row] = []  # what is a heading if a sum or a numbered problem follows
    in_answers = False
    for group in _groups(_lines(lines)):
        row = Row(group[0].number, "\n".join(line.text for line in group), {})
        if _may_be_heading(row.text) and len(waiting) < MAX_LINES:
            waiting.append(row)
            in_answers |= bool(ANSWER_SECTION.fullmatch(row.text))
            continue
        is_item = LABEL.match(row.text) or is_sum(group[0].text)
        yield from (above for above in waiting if not is_item and not _is_heading(above.text))
        if titles := [above.text for above in waiting if is_item or _is_heading(above.text)]:
            heading = {"heading": "\n".join(titles)}
        waiting = []
        if in_answers := in_answers and not ASKS.search(row.text):
            yield bad_row(row.line, 'this is in a list of answers; put "Answer: ..." under each problem', row.text)
        else:
            yield Row(row.line, row.text, dict(heading))
    yield from (above for above in waiting if not _is_heading(above.text))


def _is_heading(text: str) -> bool:
    return is_title(text) or bool(ANSWER_SECTION.fullmatch(text))


def _may_be_heading(text: str) -> bool:
    return _is_heading(text) or not (NUMBER.search(unlabelled(text)) or re.search("[?？]", text) or len(text) > 200)


def _lines(lines: Iterable[tuple[int, str]]) -> Iterator[_Line]:
    stripped = ((number, text) for number, line in lines for text in _side_by_side(line.strip()))
    for filled, run in groupby(stripped, key=lambda entry: bool(entry[1])):
        after_blank = True
        while filled and (block := list(islice(run, MAX_LINES))):
            texts = [text for _, text in block]
            asking = [index for index, text in enumerate(texts) if ASKS.search(text)]
            in_list = len(texts) > 1 and _is_list([text for text in texts if not KEY.match(text)])
            last = len(texts) if len(texts) == MAX_LINES else max(asking, default=-1)
            for index, ((number, text), following) in enumerate(zip(block, [*texts[1:], ""], strict=True)):
                yield _Line(number, text, after_blank, in_list, len(texts) > LONG_PARAGRAPH, index <= last, following)
                after_blank = False


def _side_by_side(line: str) -> list[str]:
    """Sums that are set in columns."""
    pieces = re.split(r"\t\s*|\s{2,}", line)
    return pieces if all(map(is_sum, pieces)) else [line]


def _is_list(texts: list[str]) -> bool:
    """Whether the lines are problems of their own: most have a question and numbers, and are not cut by wrapping."""
    if len(texts) > LONG_PARAGRAPH and max(map(len, texts)) > WIDEST:
        return True
    is_cut = [_is_cut(text, following, texts) for text, following in pairwise([*texts, ""])]
    if not any(map(ASKS.search, texts)):
        return not any(is_cut) and all(NUMBER.search(text) and not _EQUATION.fullmatch(text) for text in texts)
    least = 1 if ASKS.search(texts[0]) else 2  # under a story, "How many in 3 boxes?" is not whole
    whole = sum(
        not (cut or follows_cut) and bool(ASKS.search(text)) and len(NUMBER.findall(unlabelled(text))) >= least
        for text, cut, follows_cut in zip(texts, is_cut, [False, *is_cut], strict=False)
    )
    is_wide = whole > 2 and max(map(len, texts)) > WIDEST
    return 2 * whole > len(texts) or is_wide or all(text.endswith(("?", "？")) for text in texts)


def _is_cut(text: str, following: str, block: list[str]) -> bool:
    """People who type one problem a line leave out capitals and marks too, but then they do so throughout."""
    if ENDED.search(text) or not following:
        return False
    is_full = len(text.encode()) >= 55 and len(block) <= LONG_PARAGRAPH and max(map(len, block)) <= WIDEST
    is_full = is_full and bool(ENDED.search(block[-1]) or not ASKS.search(text))
    return is_full or text.endswith((",", "，", "、")) or (following[0].islower() and not block[0].islower())


def _groups(lines: Iterator[_Line]) -> Iterator[list[_Line]]:
    group: list[_Line] = []
    for line in lines:
        if group and (len(group) == MAX_LINES or not _continues([above.text for above in group], line)):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _continues(above: list[str], line: _Line) -> bool:
    """Whether `line` belongs to the problem that the lines `above` have begun."""
    if KEY.match(line.text) or (re.match("A ?:", line.text) and above[0].startswith("Q")):
        return bool(NUMBER.search(" ".join(above))) and not is_whole(line.text)
    if ANSWER_SECTION.fullmatch(line.text) or ANSWER_SECTION.fullmatch(above[0]):
        return False
    if label := LABEL.match(line.text):
        return _label_continues(above, line, label)
    if keys := [key for text in above if (key := KEY.match(text))]:
        is_open = keys[-1].lastgroup == "solution" or (keys[-1][0] == above[-1] and not is_sum(line.text))
        return is_open and not line.after_blank and not is_whole(line.text)
    while len(above) > 1 and _TRAILER.match(above[-1]) and re.search("[?？]", "".join(above[:-1])):
        above = above[:-1]  # choices and instructions leave the problem as finished as it was
    story, numbered = unlabelled("\n".join(above)), LABEL.match(above[0])
    asked, counted, ended = ASKS.search(story), NUMBER.search(story), ENDED.search(above[-1])
    if not story:  # "Question 1", on a line of its own
        return not (is_sum(line.text) and is_sum(line.next_text))
    if is_sum(above[0]):
        return False
    if is_sum(line.text):
        is_open = not (asked and counted and ended) and not above[-1][-1].isdigit() and not is_title(story)
        stands_apart = line.in_list or is_sum(line.next_text) or (line.after_blank and counted)
        return is_open and bool(asked or counted) and not stands_apart
    if line.after_blank:  # a story's question may be a paragraph of its own
        only_asks = _OPENS_A_QUESTION.match(line.text) and len(NUMBER.findall(line.text)) < 2
        return bool(not asked and not is_title(line.text) and (numbered or (counted and only_asks and ended)))
    if is_title(story) and not (numbered or line.text[0].islower()):
        return False
    if not ended:
        return bool(numbered or (not line.in_list and (counted or re.search(r"[\s:：，.]|[一-鿿]{8}", story))))
    if (asked and is_title(line.text)) or (line.in_list and (not numbered or is_whole(line.text))):
        return False
    # After the question may come another, an instruction or a last fact, but not another story.
    last_sentence = re.split(r"(?<=[a-z\d]{3}[.?!])\s|(?<=[。？])(?=.)", story)[-1]
    if not (counted and ASKS.search(story if line.in_long_run else last_sentence)):
        return bool(counted or not asked or not is_whole(line.text))
    return bool(numbered or _OPENS_A_QUESTION.match(line.text) or _TRAILER.match(line.text)) or (
        not line.question_follows and bool(ENDED.search(line.text) or line.next_text)
    )


def _label_continues(above: list[str], line: _Line, label: re.Match[str]) -> bool:
    """A label starts a problem, unless it marks a part, a choice or an item of a list."""
    story, first, rest = unlabelled("\n".join(above)), LABEL.match(above[0]), line.text[label.end() :]
    asked, asks_on = ASKS.search(story), _OPENS_A_QUESTION.match(rest)
    if first and _style(first) == _style(label):
        # "... and gives away", then "5. How many are left?": a wrapped line that only looks numbered.
        is_open = label["plain"] and not asked and re.search(r"[a-z,$]$", story) and not line.after_blank
        return bool(is_open and (int(label["plain"]) != int(first["plain"]) + 1 or (asks_on and not is_whole(rest))))
    is_story = bool(NUMBER.search(story)) and not is_title(story) and not is_sum(above[0])
    if is_story and not (first or line.after_blank or line.in_list or ENDED.search(story)):
        return True
    follows_its_like = any((other := LABEL.match(text)) and _style(other) == _style(label) for text in above[1:])
    if asked and ENDED.search(story) and not follows_its_like and is_whole(rest) and not asks_on:
        return False
    if re.search("(?m)[:：]$", story) and not (asked or is_title(story) or is_sum(rest) or ASKS.search(rest)):
        return is_story or len(rest) < 30  # "Tom buys:", then "1. 3 pens"
    if label["word"] or label["plain"] or ":" in label[0]:
        may_ask = (not asked or follows_its_like) and not (first and label["word"])
        return is_story and bool(may_ask and asks_on)
    return is_story or (not is_sum(rest) and bool(first or re.search("[?？]|[=＝]", story)))


def _style(label: re.Match[str]) -> tuple[str | None, bool, str]:
    return (
        label.lastgroup,
        (label["letter"] or "").isupper(),
        (label["mark"] or "").replace("）", ")").replace("．", "."),
    )
