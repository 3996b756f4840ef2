"""The text of a problem that came as HTML. Tags, their attributes, styles and scripts are no part of it."""

import html
import re
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate

from ..errors import ProblemError
from .language import word_set
from .tracked_text import Edit, TrackedText, rewrites

_HIDDEN = word_set("script style head title template svg annotation annotation-xml del xml")
_BLOCKS = word_set(
    """p div br hr li ul ol dl dt dd h1 h2 h3 h4 h5 h6 table tr caption section article header footer main aside nav
    blockquote pre figure figcaption form fieldset legend details summary center body html"""
)
_INLINE = word_set(
    """a abbr b big button cite code col colgroup em font i img ins kbd label link mark meta nobr q s samp small span
    strike strong tbody tfoot thead time tt u var wbr math semantics mi mn mo mrow mspace mstyle mtext"""
)
# What stands for an element's start, for its end, and between its children.
_FORMS = dict.fromkeys(_BLOCKS, ("\n", "\n", "")) | dict.fromkeys(_INLINE | _HIDDEN, ("", "", ""))
_FORMS |= {"td": ("", "  ", ""), "th": ("", "  ", ""), "input": (" ___ ", "", ""), "sup": ("^{", "}", "")}
_FORMS |= {"sub": ("_{", "}", ""), "msqrt": ("√{", "}", ""), "msup": ("", "}", "^{"), "msub": ("", "", "_")}
_FORMS |= {"mfrac": ("\\frac{", "}", "}{"), "mroot": ("{", ")}", "}^{1/("), "mfenced": ("(", ")", "")}
_STYLED = {r"""class=["']?frac(?:tion)?\b""": _FORMS["mfrac"], "overline": ("\\overline{", "}", "")}
_UNSEEN = re.compile(r"""display: ?none|aria-hidden=["']?true|\shidden[\s>]""")
_FLAGS = word_set("hidden disabled checked selected readonly required nowrap noshade open async defer controls")

_LAYOUT = rewrites((r"(?i)<u>(?:&nbsp;|\s)+</u>", "___"), (r"\n[ \t]+", " "), (r"(?<=\d\.)(?=</\w+>(?:<\w+>)?\d)", " "))
_SCRIPTS = rewrites(
    (r"\^\{(\d{1,9})\} ?(?:[/⁄]|&frasl;) ?_\{(\d{1,9})\}", lambda match: f"({match[1]}/{match[2]})"),
    (r"\^\{(?P<keep>st|nd|rd|th)\}", ""),
    (r"(?<=_)\{(?P<keep>\w{1,9})\}", ""),
    (r"(?P<keep>(?<![\d+×*÷-])(?<![+×*÷-] )\d+)  \s*?(?<!\n)(?=\d)", ", "),  # the numbers of two cells are not one
)
_ENTITIES = rewrites((r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});", lambda m: html.unescape(m[0])))


@dataclass
class _Open:
    name: str
    form: tuple[str, str, str]
    children: int = 0


class _Markup(HTMLParser):
    """Collects an edit for each piece of markup. What only looks like a tag, as `<quant>` or `x<a and y>3`, stays."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.edits: list[Edit] = []
        self.open: list[_Open] = []
        self.hidden_from: tuple[int, int] | None = None  # the depth of the element, and where it starts

    def _start(self) -> int:
        line, column = self.getpos()
        return self.line_starts[line - 1] + column

    def _replace(self, new: str, closer: str = ">", length: int = 0) -> None:
        start = self._start()
        end = self.text.find(closer, start)
        if self.hidden_from is None and end >= 0:
            self.edits.append((start, start + length if length else end + len(closer), new))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        written = self.get_starttag_text() or ""
        is_prose = any(value is None and name not in _FLAGS for name, value in attrs) and "=" not in written
        if is_prose or not (_is_element(tag) or attrs or f"</{tag}>" in self.text):
            return
        is_hidden = (tag in _HIDDEN and "math/tex" not in written) or _UNSEEN.search(written)
        if is_hidden and self.hidden_from is None and f"</{tag}" in self.text[self._start() :].lower():
            self.hidden_from = len(self.open), self._start()
        form = next((form for style, form in _STYLED.items() if re.search(style, written)), _form(tag))
        between = ""
        if self.open:
            between = self.open[-1].form[2] * bool(self.open[-1].children)
            self.open[-1].children += 1
        self.open.append(_Open(tag, form))
        self._replace(between + form[0], length=len(written))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._replace(_form(tag)[0], length=len(self.get_starttag_text() or ""))

    def handle_endtag(self, tag: str) -> None:
        names = [element.name for element in self.open]
        form = _form(tag)
        if tag in names:
            depth = len(names) - 1 - names[::-1].index(tag)
            form, self.open = self.open[depth].form, self.open[:depth]
        if self.hidden_from is not None and self.hidden_from[0] >= len(self.open):
            self.edits.append((self.hidden_from[1], self._start(), ""))
            self.hidden_from = None
        if tag in names or _is_element(tag):
            self._replace(form[1])

    def handle_comment(self, data: str) -> None:
        if self.text.startswith("<!--", self._start()):
            self._replace("", "-->")

    def handle_decl(self, decl: str) -> None:
        self._replace("")

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]


def _is_element(tag: str) -> bool:
    return tag in _FORMS or re.fullmatch(r"[a-z]+:[a-z]+", tag) is not None  # Word writes <o:p>


def _form(tag: str) -> tuple[str, str, str]:
    return _FORMS.get(tag.removeprefix("mml:"), ("", "", ""))


def _edits(text: str) -> list[Edit]:
    parser = _Markup(text)
    try:
        parser.feed(text)
        parser.close()
    except AssertionError as error:  # how the parser refuses a declaration
        raise ProblemError(f"The problem's HTML is malformed: {error}.") from None
    return parser.edits


def strip_html(text: TrackedText) -> TrackedText:
    if "<" in text.string and _edits(text.string):
        text = text.rewrite(_LAYOUT)
        stripped = text.edit(_edits(text.string))
        text = stripped.rewrite(_SCRIPTS)
    return text.rewrite(_ENTITIES)
