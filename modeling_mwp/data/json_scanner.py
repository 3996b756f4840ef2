"""Cut a JSON document into the source of its rows, in constant memory.

A streaming parser knows no line numbers and stops at the first mistake. This only follows strings and brackets,
and leaves each row to `json`, so that one broken row costs no others.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import MwpError
from .rows import MAX_ROW_CHARACTERS, TOO_LONG, find_column, list_names

# How far an object is read to tell whether it is a problem or wraps them.
LOOKAHEAD_TOKENS = 20_000
LOOKAHEAD_CHARACTERS = 500_000
COMMENT_MARKS = ("//", "```")

_TOKEN = re.compile(r'(\s*)((?://|```).*|"[^"\\\n]*(?:\\.?[^"\\\n]*)*"?|[][{},:]|[^][{},:"\s]+|\Z)')
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_OPENER = {"]": "[", "}": "{"}


class Piece(NamedTuple):
    """The source of one row, or the reason that there is none."""

    line: int
    source: str
    error: str | None = None


class _Token(NamedTuple):
    line: int
    text: str  # empty at the end of the file


class _Tokens:
    def __init__(self, chunks: Iterable[str]) -> None:
        self._tokens = _tokenize(chunks)
        self._returned: list[_Token] = []
        self._line = 1

    def take(self) -> _Token:
        token = self._returned.pop() if self._returned else next(self._tokens, _Token(self._line, ""))
        self._line = token.line
        return token

    def put_back(self, *tokens: _Token) -> None:
        self._returned.extend(reversed(tokens))

    def peek(self) -> _Token:
        self.put_back(token := self.take())
        return token


def scan(chunks: Iterable[str], column: str | None) -> Iterator[Piece]:
    """The elements of an array, bare or wrapped in an object, or a series of objects."""
    tokens = _Tokens(chunks)
    if tokens.peek().text == "{":
        yield from _unwrap(tokens, column)
    while (token := tokens.peek()).text:
        if token.text == "[":
            yield from _elements(tokens)
        elif token.text == ",":
            tokens.take()
        else:
            yield _value(tokens)


def _tokenize(chunks: Iterable[str]) -> Iterator[_Token]:
    line, rest = 1, ""
    for chunk in chunks:
        text, rest = rest + chunk, ""
        for match in _TOKEN.finditer(text):
            line += match[1].count("\n")
            if match.end() == len(text):  # the token may go on in the next chunk
                rest = match[2]
                break
            if not match[2].startswith(COMMENT_MARKS):
                yield _Token(line, match[2])
        if len(rest) > MAX_ROW_CHARACTERS + 2:  # its row is refused anyway: drop the middle, and keep a last escape
            rest = _shortened(rest)
    if rest and not rest.startswith(COMMENT_MARKS):
        yield _Token(line, rest)


def _shortened(token: str) -> str:
    body = token.removesuffix('"')
    escape = "\\" * ((len(body) - len(body.rstrip("\\"))) % 2)
    return token[:3] + "x" * MAX_ROW_CHARACTERS + escape + token[len(body) :]


def _elements(tokens: _Tokens) -> Iterator[Piece]:
    tokens.take()
    while (token := tokens.peek()).text not in ("]", ""):
        if token.text == ",":
            tokens.take()
            continue
        piece = _value(tokens)
        if not tokens.peek().text and not piece.source.endswith(("}", '"')):
            yield piece._replace(error="the file ends in the middle of this row; it may have been cut short")
            return
        yield piece
    if not tokens.take().text:
        yield Piece(token.line, "", "the file ends before its array is closed; it may have been cut short")


def _value(tokens: _Tokens) -> Piece:
    """One value. A broken one ends where the next row must begin, or the array end."""
    first = token = tokens.take()
    parts: list[str] = []
    brackets = bytearray()
    size, arrays, previous = 0, 0, first
    error = None
    while token.text:
        if token is not first and _is_outside(token.text, previous.text, brackets, arrays):
            tokens.put_back(token)
            break
        if token.line > previous.line and previous.text.startswith('"') and not _STRING.fullmatch(previous.text):
            error = "not valid JSON (a string is not closed on its line)"
        size += len(token.text)
        if size <= MAX_ROW_CHARACTERS:
            gap = "\n" * (token.line - previous.line) or ("" if token.text in (",", ":") else " ")
            parts.append(gap + token.text)
        if token.text in ("[", "{"):
            brackets.append(ord(token.text))
            arrays += token.text == "["
        elif token.text in _OPENER:
            while brackets and (opener := chr(brackets.pop())):
                arrays -= opener == "["
                if opener == _OPENER[token.text]:
                    break
            if not brackets:
                break
        previous, token = token, tokens.take()
    if size > MAX_ROW_CHARACTERS:
        return Piece(first.line, "", TOO_LONG)
    return Piece(first.line, "".join(parts).strip(), error)


def _is_outside(text: str, previous: str, brackets: bytearray, arrays: int) -> bool:
    if not brackets:
        return text in (",", "]", "}", "{")
    return not arrays and (text == "]" or (text == "{" and previous != ":"))


def _unwrap(tokens: _Tokens, column: str | None) -> Iterator[Piece]:
    """The elements of the array that the next object wraps. An object that is itself a row is left unread."""
    ahead = [tokens.take()]
    size = 0
    while ahead[-1].text and len(ahead) < LOOKAHEAD_TOKENS and size < LOOKAHEAD_CHARACTERS:
        ahead.append(tokens.take())
        size += len(ahead[-1].text)
    tokens.put_back(*ahead)
    arrays = _wrapped_arrays([token.text for token in ahead], column)
    if not arrays:
        return
    best = [name for name, rank in arrays.items() if rank == max(arrays.values())]
    if len(best) > 1:
        raise MwpError(f"the object holds several arrays ({list_names(best)}); keep only the one with the problems")
    tokens.take()
    while (token := tokens.take()).text not in ("}", ""):
        if tokens.peek().text != ":":
            continue
        tokens.take()
        name, is_array = _name(token.text), tokens.peek().text == "["
        if is_array and name == best[0]:
            yield from _elements(tokens)
            continue
        skipped = _value(tokens)
        if is_array and name not in arrays and (skipped.error or re.match(r'\[\s*[{"]', skipped.source)):
            yield Piece(token.line, "", f"the array {name!r} was not read; keep only one array of problems")


def _wrapped_arrays(texts: list[str], column: str | None) -> dict[str, int]:
    """The object's arrays of objects or strings, each ranked by the signs that it holds the problems."""
    arrays: dict[str, int] = {}
    depth, member = 0, ""
    padded = [*texts, "", "", ""]
    for index in range(len(texts)):
        text, following, value, first = padded[index : index + 4]
        depth += (text in ("[", "{")) - (text in _OPENER)
        if depth == 0:
            return {} if following else arrays  # more objects follow: these are rows
        if following != ":":
            continue
        is_text = find_column([_name(text)], column) is not None
        if depth == 1:
            member = _name(text)
            if value == "[" and first.startswith(("{", '"')):
                arrays[member] = int(is_text or find_column([member.removesuffix("s")], column) is not None)
            elif is_text:
                return {}
        elif depth == 3 and is_text and member in arrays:
            arrays[member] = 2
    return arrays


def _name(token: str) -> str:
    try:
        return str(json.loads(token)) if token.startswith('"') else token
    except ValueError:
        return token
