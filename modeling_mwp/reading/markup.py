"""Fold characters to their plain forms, and take the text out of its LaTeX and Markdown."""

import re
import unicodedata
from collections.abc import Iterator

from .html_text import strip_html
from .language import HAN
from .problem import PLACEHOLDER
from .tracked_text import Edit, TrackedText, rewrites

_FOLDED = {
    **dict.fromkeys("‘’‚‛′`´ʼ", "'"),
    **dict.fromkeys("“”„‟″«»「」『』", '"'),
    **dict.fromkeys("‐‑‒–−﹣－", "-"),
    **dict.fromkeys("—―", "—"),
    **dict.fromkeys("£€¥₹₩₱₦₽₺₪฿￥￡＄﹩", "$"),
    **dict.fromkeys("⁄∕", "/"),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("✕✖⨯", "×"),
    **dict.fromkeys("º˚", "°"),
    **dict.fromkeys("☐▢◻⬜⬚", "□"),
    **dict(zip("➕➖➗⋅∙〔〕〖〗⟨⟩", "+-÷··[][]()", strict=True)),
    **{"。": "。", "｡": "。", "，": "，", "∶": ":", "【": "[", "】": "]", "〜": "~", "…": "...", "∗": "*"},
    **{"٫": ".", "٬": ",", "٪": "%", "؟": "?", "।": ".", "\n": "\n", PLACEHOLDER: "", "\ufffd": ""},
}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"


def _compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("⁄", "/").replace("−", "-")


def _fold_character(match: re.Match[str]) -> str:
    character = match[0]
    if character in _FOLDED:
        return _FOLDED[character]
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if category[0] == "C" or "\ufe00" <= character <= "\ufe0f" or character == "\u20e3":
        return ""
    if category == "Nd":
        return str(unicodedata.decimal(character))
    folded = _compatible(character)
    if category == "No" and (folded.isdecimal() or "/" in folded):  # ① is a label, ¾ a fraction
        return f"({folded})"
    return folded if len(folded) <= 4 else character


def _recurring(match: re.Match[str]) -> str:
    """Digits under a bar or between dots, written out: 0.333..."""
    return re.sub(r"\D", "", match[0]) * 3 + "..."


_CHARACTERS = rewrites(
    (r"(?:\x1b\[|\x9b)[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\x1b[(-+]?[0-~]", ""),
    (r"\r\n", "\n"),
    (r"(?P<keep>[-+×*÷] ?[\d./]{1,30}\)?)(?: {2,}|[\t\u3000]+)(?=\(?[\d./]+ ?[-+×*÷])", "\n"),  # sums side by side
    (r"(?<![^\n：:])(?P<keep>（\d{1,2}）|[①-⒇])(?=[(（]|[-－−](?![(（]))", " "),  # a label, and no factor
    (r"(?<![\w)])[³⁴]√", lambda match: "∛∜"["³⁴".index(match[0][0])]),
    (r"(?<=[\d.])(?:(?:\d\u0305){1,9}|\d\u0307(?:\d{0,7}\d\u0307)?)", _recurring),
    (rf"[{_SUPERSCRIPTS}]{{1,9}}[⁄/][{_SUBSCRIPTS}]{{1,9}}", lambda match: f"({_compatible(match[0])})"),
    (rf"⁻?[{_SUPERSCRIPTS}]+", lambda match: "^" + _compatible(match[0])),
    (rf"[{_SUBSCRIPTS}]+", lambda match: "_" + _compatible(match[0])),
    (r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))(?<![０-９]{3}，)|(?<=\d)，(?=[0０]\d\d(?!\d))", ","),
    (r"[A-Za-z][\u0300-\u036f]{1,3}", lambda match: unicodedata.normalize("NFC", match[0])),
    (rf"[^ -_a-~\n{HAN}]", _fold_character),
    (r" {2,}", " "),
)

_COMMANDS = {"times": "×", "cdot": "×", "div": "÷", "pi": "π", "circ": "°", "degree": "°", "pounds": "$", "euro": "$"}
_COMMANDS |= dict.fromkeys(("left", "right", "displaystyle", "overline", "noindent"), "")
_COMMANDS |= {"quad": " ", "qquad": " ", "ldots": "...", "dots": "...", "cdots": "...", "textdollar": "$"}
_COMMANDS |= {"sqrt": "√", "ast": "*", "square": "□", "Box": "□", "triangle": "△", "bigcirc": "○"}
_COMMANDS |= {"lbrack": "[", "rbrack": "]", "lbrace": "{"}
_COMMANDS |= {"rbrace": "}"} | {
    f"{size}{side}": "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")
}


def _latex_fraction(match: re.Match[str]) -> str:
    top, bottom = (part.strip("{} ") for part in match.groups())
    return f"({top}/{bottom})" if re.fullmatch(r"-?[\d.,]+|\w", bottom) else f"({top}/({bottom}))"


def _compound_fractions(text: str) -> Iterator[Edit]:
    """`\\frac{1 + 2}{3}` as `((1 + 2)/(3))`, nested to any depth, with each number still tied to its own place."""
    opened: list[str] = []  # what each open brace will close as
    for match in re.finditer(r"\\[dtc]?frac ?\{|\} ?\{|[{}]", text):
        closes = opened.pop() if match[0][0] == "}" and opened else ""
        if match[0][0] == "\\":
            opened.append("top")
            yield *match.span(), "(("
        elif closes == "top" and match[0][-1] == "{":
            opened.append("bottom")
            yield *match.span(), ")/("
        else:
            opened += [""] * (match[0][-1] == "{")
            if closes == "bottom":
                yield match.start(), match.start() + 1, "))"


_BULLET = r"(?:[•·▪◦●■►] ?|[*-] )"
_MARKUP = rewrites(
    (r"\$\$(?P<keep>[^$]{1,300})\$\$", ""),
    # A pair of dollar signs is mathematics when it hugs its content, holds no prose and opens no second price.
    (
        r"(?<![\\A-Za-z\d$])\$(?P<keep>(?! )(?:\\[A-Za-z]++(?:\{[^{}$]{0,40}\})?|\\.|(?![A-Za-z]{3})[^$\\\n]){1,120}+)"
        r"(?<![ (,/-])\$(?!\.?\d)",
        "",
    ),
    (r"\$ ?(?P<keep>\d{0,9} ?\\[dtc]?frac[^$]{1,80})\$(?!\d)", ""),
    (r"\\[()\[\]]|\\!", ""),
    (r"\\(?:begin|end)\{[a-z*]{1,20}\}|&(?==)|\\(?:question|answerline)\b", ""),
    (r"\\item\b", "\n"),
    (r"\\hspace\{[\w.]{1,9}\}|\\phantom\{\w{0,9}\}", "~"),
    (r"\\(?:boxed|fbox)\{[ ~]?\}|\\rule\{[\w.]{1,9}\}\{[\w.]{1,9}\}", "□"),
    (r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it)|mbox|emph|boxed|num)\{(?P<keep>[^{}]{0,200})\}", ""),
    (r"\\underline\{(?:\\q?quad|[ \\_~]){0,20}\}", "___"),
    (r"\{(?P<keep>[,.])\}", ""),
    (r"(?<=[\d.])(?:\\(?:overline|bar)\{\d{1,9}\}|\\dot\{\d\}(?:\d{0,7}\\dot\{\d\})?)", _recurring),
    (r"\\[dtc]?frac ?(\{ ?-?[\w.,]{1,70} ?\}|\d) ?(\{ ?-?[\w.,]{1,70} ?\}|\d)", _latex_fraction),
    (r"\{ ?(\d{1,30}) ?\\over ?(\d{1,30}) ?\}", _latex_fraction),
    (r"\^\{?\\circ\}?", "°"),
    (rf"\\({'|'.join(_COMMANDS)})(?![A-Za-z])", lambda match: _COMMANDS[match[1]]),
    (r"\\(?P<keep>[%$&#_{}])", ""),
    (r"\\[,;: ]|\\\\|(?<=\d)~(?=[A-Za-z])|\\n(?=[A-Z\d ])", " "),
    (r"(?<=\^)\{(?P<keep>-?\d{1,9})\}(?!\d)", ""),
    # Stars after an operand multiply: (1 + 2)*3*(4 + 5).
    (r"(?<![\w*)\]}%□])(?<![\d)] )\*{1,3}(?P<keep>[^ *\n](?:[^*\n]{0,400}[^ *\n])?)\*{1,3}(?![\d*(])", ""),
    (r"(?<![\w*)])\*\*(?P<keep>(?! )[^\n]{1,400}?)(?<! )\*\*(?![\d*(])", ""),
    (r"(?<=[\d)] )\*(?P<keep>[A-Za-z]{2}[^*\n]{0,400})\*", ""),
    (rf"(?<=[{HAN}])\*\*|\*\*(?=[{HAN}])", ""),
    (r"(?<!\w)_{1,2}(?P<keep>[^ _\n](?:[^_\n]{0,400}[^ _\n])?)_{1,2}(?!\w)", ""),
    (r"(?<![\w'])'(?P<keep>\$?\d[\d.,/%]{0,30})'(?![\w'])|'''", ""),
    (r" {2,}", " "),
    (r"(?m)^ | $", ""),
    (r"\n{2,}", "\n"),
    (r"\A(?P<keep>[\d,.]+)\n(?=[-*] )", " "),  # a sum set out in a column
    (rf"(?<=[\w%)])\n{_BULLET}(?!How|What|Find)", ", "),
    (rf"(?<=\n){_BULLET}|\A(?:[•▪◦●■►] ?|[*-] (?![\d(√]|[a-z] ?[-+=]))|(?m:^(?:#{{1,6}} |> ?|-{{3,}}$))", ""),
    (r"\A\s+|\s\Z", ""),
)


# Words, numbers and ordinary punctuation, with single spaces: most problems, in which no rule above finds anything.
_PLAIN = re.compile(
    r"(?!-)(?:(?:[A-Za-z\d,.?!:;%/()+=-]|(?<=[A-Za-z])'(?=[a-z])|\$(?=\d[^$]*+\Z))++(?: (?!\Z))?)++", re.ASCII
)


def strip_markup(text: TrackedText) -> TrackedText:
    """Fold characters and drop wrappers. Line breaks stay, as they show where labels are."""
    if _PLAIN.fullmatch(text.string):
        return text
    plain = strip_html(text).rewrite(_CHARACTERS).rewrite(_MARKUP)
    return plain.edit(_compound_fractions(plain.string)) if "frac" in plain.string else plain
