"""Plain text: one problem a line, or paragraphs between blank lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from .charsets import UNDECODABLE
from .rows import BAD_BYTES, FENCE, MAX_ROW_CHARACTERS, TOO_LONG, Row, bad_row, numbered_lines

MAX_PARAGRAPH_LINES = 200

_Block = list[tuple[int, str]]

_ASKS = re.compile(r"[?？]|多少|几|求|\b(?:how|what|find|calculate|compute|determine|work out|solve)\b", re.IGNORECASE)
_NUMBER = re.compile(
    r"[\d½¼¾两二三四五六七八九十百千万]|teen\b|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|dozen|half|twice)\b",
    re.IGNORECASE,
)
_SENTENCE_ENDS = tuple(".?!。？！")


def read_text(head: str, chunks: Iterable[str]) -> Iterator[Row]:
    paragraphs = _has_paragraphs(head)
    for block in _blocks(chunks):
        if paragraphs and not _is_list(block):
            yield _row(block[0][0], "\n".join(line for _, line in block))
        else:
            yield from (_row(number, line) for number, line in block)


def _row(line: int, text: str) -> Row:
    if len(text) > MAX_ROW_CHARACTERS:
        return bad_row(line, TOO_LONG)
    return bad_row(line, BAD_BYTES, text) if UNDECODABLE in text else Row(line, text, {})


def _blocks(chunks: Iterable[str]) -> Iterator[_Block]:
    """Runs of lines between blank ones. A run too long for a paragraph comes a line at a time."""
    block: _Block = []
    run = 0
    for number, line in numbered_lines(chunks):
        text = line if len(line) > MAX_ROW_CHARACTERS else line.strip()
        if FENCE.fullmatch(text):
            continue
        run = run + 1 if text else 0
        if text:
            block.append((number, text))
        if run > MAX_PARAGRAPH_LINES:
            yield from ([entry] for entry in block)
            block = []
        elif block and not text:
            yield block
            block = []
    if block:
        yield block


def _has_paragraphs(head: str) -> bool:
    """Blank lines part paragraphs, unless most lines stand in lists of whole problems: then they are strays."""
    blocks = list(_blocks([head]))
    if not re.search(r"\n[^\S\n]*\n", head.strip()):
        return len(blocks) == 1 and _is_one_problem([line for _, line in blocks[0]])
    blocks = [block for block in blocks if len(block) > 1]
    return 2 * sum(len(block) for block in blocks if _is_list(block)) <= sum(map(len, blocks))


def _is_list(block: _Block) -> bool:
    """Whether the lines are problems of their own: each with a number and a question, and not cut off by wrapping."""
    lines = [line for _, line in block]
    if len(lines) == 1 or all(line.endswith(("?", "？")) for line in lines):
        return True
    if not any(map(_ASKS.search, lines)):
        return all(line.endswith(_SENTENCE_ENDS) and _NUMBER.search(line) for line in lines)
    whole = sum(
        bool(_ASKS.search(line) and _NUMBER.search(line)) and not _wraps(line, following)
        for line, following in pairwise([*lines, ""])
    )
    return whole >= 2 and 2 * whole >= len(lines)


def _is_one_problem(lines: list[str]) -> bool:
    """Whether only the last line asks, and cannot stand alone."""
    *story, last = lines
    if not story or any(map(_ASKS.search, story)) or not _ASKS.search(last):
        return False
    if not _NUMBER.search(last):
        return any(map(_NUMBER.search, story))
    return story[0][0].isupper() and _wraps(story[-1], last)


def _wraps(line: str, following: str) -> bool:
    return not line.endswith(_SENTENCE_ENDS) and following[:1].islower()
