"""Bring typed text to one clean form: characters, markup, line breaks and spacing."""

import re
import unicodedata

from .language import HAN
from .problem import PLACEHOLDER
from .tracked_text import TrackedText, rewrites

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


_CHARACTERS = rewrites(
    (r"(?:\x1b\[|\x9b)[0-?]{0,40}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\x1b[(-+]?[0-~]", ""),
    (r"\r\n", "\n"),
    (rf"[{_SUPERSCRIPTS}]{{1,9}}[⁄/][{_SUBSCRIPTS}]{{1,9}}", lambda match: f"({_compatible(match[0])})"),
    (rf"⁻?[{_SUPERSCRIPTS}]+", lambda match: "^" + _compatible(match[0])),
    (rf"[{_SUBSCRIPTS}]+", lambda match: "_" + _compatible(match[0])),
    (r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))(?<![０-９]{3}，)|(?<=\d)，(?=[0０]\d\d(?!\d))", ","),
    (r"[A-Za-z][\u0300-\u036f]{1,3}", lambda match: unicodedata.normalize("NFC", match[0])),
    (rf"[^ -_a-~\n{HAN}]", _fold_character),
    (r" {2,}", " "),
)

_ENTITIES = {"nbsp": " ", "amp": "&", "quot": '"', "apos": "'", "#39": "'", "lt": "<", "gt": ">", "times": "×"}
_ENTITIES |= {"pound": "$", "euro": "$", "deg": "°", "frac12": "(1/2)", "frac14": "(1/4)", "frac34": "(3/4)"}
_COMMANDS = {"times": "×", "cdot": "×", "div": "÷", "pi": "π", "circ": "°", "degree": "°", "pounds": "$", "euro": "$"}
_COMMANDS |= dict.fromkeys(("left", "right", "displaystyle", "item", "noindent"), "")
_COMMANDS |= {"quad": " ", "qquad": " ", "ldots": "...", "dots": "...", "cdots": "...", "textdollar": "$"}


def _latex_fraction(match: re.Match[str]) -> str:
    parts = (part.strip("{} ") for part in match.groups())
    return "({}/{})".format(*(part if re.fullmatch(r"-?[\w.,]+", part) else f"({part})" for part in parts))


_BULLET = r"(?:[•·▪◦●■►] ?|[*-] )"
_MARKUP = rewrites(
    (r"(?i)<br ?/?>|</?(?:p|div|li|ul|ol)>", "\n"),
    (r"(?i)<sup>", "^"),
    (r"(?i)</?(?:b|i|u|em|strong|span|sup|code)>", ""),
    (rf"&({'|'.join(_ENTITIES)});", lambda match: _ENTITIES[match[1]]),
    (r"\$\$(?P<keep>[^$]{1,300})\$\$", ""),
    # A pair of dollar signs is mathematics when it hugs its content, holds no prose and opens no second price.
    (
        r"(?<![\\A-Za-z\d$])\$(?P<keep>(?! )(?:\\[A-Za-z]++(?:\{[^{}$]{0,40}\})?|\\.|(?![A-Za-z]{3})[^$\\\n]){1,120}+)"
        r"(?<![ (,/-])\$(?!\.?\d)",
        "",
    ),
    (r"\$ ?(?P<keep>\d{0,9} ?\\[dtc]?frac[^$]{1,80})\$(?!\d)", ""),
    (r"\\[()\[\]]|\\!", ""),
    (r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it)|mbox|emph|boxed|num)\{(?P<keep>[^{}]{0,200})\}", ""),
    (r"\\underline\{(?:\\hspace\{\w{1,9}\}|\\q?quad|[ \\_~]){0,20}\}", "___"),
    (r"\{(?P<keep>[,.])\}", ""),
    (r"\\[dtc]?frac ?(\{[^{}]{1,70}\}|\d) ?(\{[^{}]{1,70}\}|\d)", _latex_fraction),
    (r"\{ ?(\d{1,30}) ?\\over ?(\d{1,30}) ?\}", _latex_fraction),
    (r"\^\{?\\circ\}?", "°"),
    (rf"\\({'|'.join(_COMMANDS)})(?![A-Za-z])", lambda match: _COMMANDS[match[1]]),
    (r"\\(?P<keep>[%$&#_])", ""),
    (r"\\[,;: ]|\\\\|(?<=\d)~(?=[A-Za-z])|\\n(?=[A-Z\d ])", " "),
    (r"(?<=\^)\{(?P<keep>-?\d{1,9})\}", ""),
    (r"(?<![\w*])\*{1,3}(?P<keep>[^ *\n](?:[^*\n]{0,400}[^ *\n])?)\*{1,3}(?![\d*])", ""),
    (rf"(?<=[{HAN}])\*\*|\*\*(?=[{HAN}])", ""),
    (r"(?<!\w)_{1,2}(?P<keep>[^ _\n](?:[^_\n]{0,400}[^ _\n])?)_{1,2}(?!\w)", ""),
    (r"(?<![\w'])'(?P<keep>\$?\d[\d.,/%]{0,30})'(?![\w'])|'''", ""),
    (r" {2,}", " "),
    (r"(?m)^ | $", ""),
    (r"\n{2,}", "\n"),
    (rf"(?<=[\w%)])\n{_BULLET}(?!How|What|Find)", ", "),
    (rf"(?<=\n){_BULLET}|\A(?:[•▪◦●■►] ?|[*-] (?=\D))|(?m:^(?:#{{1,6}} |> ?|-{{3,}}$))", ""),
    (r"\A\s+|\s\Z", ""),
)

_OPENERS = (
    "How|What|Which|Who|Find|Calculate|Work|Determine|Compute|If|He|She|They|It|We|You|The|There|Then|Each|Every|"
    "After|Later|Now|His|Her|Their|On|In|At|An?|This|Some|Show|Explain|Give|Round|Write|Answer"
)
_VERB = r"(?:[a-z]{1,20}(?:s|ed)|had|ate|gave|got|bought|sold|took|made|spent|lost|found|read|ran|paid|can|will)\b"
_LINKS = ("and", "or", "to", "of", "than", "as", "for", "with", "from", "by", "if", "If", "that", "does", "did", "but")
_NO_LINK = "".join(rf"(?<!\b{link})" for link in _LINKS)

_LINE_BREAKS = rewrites(
    (r"(?<=[a-z]{2})-\n(?=[a-z]{2})", "-"),
    (rf"(?<=[\w%)]){_NO_LINK}\n(?=(?:{_OPENERS})\b|[A-Z][a-z]{{1,20}} {_VERB})", ". "),
    (rf"(?<=[\w%)]){_NO_LINK}(?<!\bout)(?<!\bknow)(?<!\b[Ff]ind)\n(?=how m|what )", ". "),
    (rf"(?<=[{HAN}])\n(?=[^\n,，]{{0,30}}(?:多少|几))(?=[还一现问求平共])", ", "),
    (r"(?<=\d)\n(?=[1-9]\d*+(?!/))", ", "),
    (r"\n", " "),
)

# The spaced punctuation of tokenised benchmarks: "apples , and".
_TOKENISED = re.compile(r"\w [,.?](?: |$)")
_TOKENISED_SPACING = rewrites(
    (r"(?<=\d) , (?=0\d\d\b)|(?<=\d) , (?=\d\d , 000\b|\d{3} , 000\b)", ","),
    (r"(?:(?<=\$ \d)|(?<=\$ \d\d)|(?<=rs \. \d)|(?<=rs \. \d\d)) , (?=\d{3}\b(?! (?:,|and) \d))", ","),
    (r"(?<= 0) \. (?=\d)", "."),
    (r"(?<=\b[A-Za-z]) \. (?=[A-Za-z] \.)", "."),
    (r"(?<=[A-Za-z]{2}) - (?=[a-z]{2})|(?<=\d) - (?=[a-z]{3})", "-"),
    (r"(?<=\d) (?=(?:st|nd|rd|th)\b)", ""),
)
_UNIT = r"(?:(?<=\b[cdkm]m)|(?<=\bm)|(?<=\bft)|(?<=\byd)|(?<=\d[cdkm]m)|(?<=\dm)|(?<=\dft))"
_UNIT_AFTER_HAN = rf"(?:(?<=[{HAN}][cdkm]m)|(?<=[{HAN}]m))"

_SPACING = rewrites(
    (r"，", ", "),
    (r"。", ". "),
    (r"(?<=[^\W\d]) ?— ?(?=\d)| ?— ?(?=[^\W\d])| ?-{2,3} ?(?=[A-Za-z])", " - "),
    (r"—", "-"),
    (r"(?<=\d) ?: (?=[0-5]\d ?(?:[ap] ?\.? ?m\b|in the))|(?<=\d) ?: (?=0\d\b)", ":"),
    (r" {2,}", " "),
    (r" (?=[,;:?!)\]]|\.(?!\d))|(?<=[(\[]) ", ""),
    (r"(?<=\w) ?' (?=(?:s|t|ll|re|ve|d|m|clock)\b)| '(?=(?:s|ll|re|ve|d|m)\b)", "'"),
    (r"(?<=\w) (?=n't\b)|(?<=s) (?=' )", ""),
    (r"(?<=[?!])[?!.]+|(?<=,),+|(?<=[^.]\.)\.(?!\.)", ""),
    (r"(?i)(?<![a-z])(?:rs|inr|usd|gbp|eur|rmb|us ?\$) ?\.? ?(?=\d)|\bre\. ?(?=1\b)", "$"),
    (r"(?<=\$) (?=-?\.?\d)(?<!\d\$ )|(?<=\d)/-", ""),
    (r" ?¢", " cents"),
    (r"(?<=[a-z]{2} )%(?P<keep>\d{1,3}(?:\.\d{1,3})?)(?= [a-z])", "%"),
    (r"(?<=\d)·(?=\d{1,9} ?(?:[mck]?[mgl]|met(?:er|re)s?|lit(?:er|re)s?|hours?|miles?|seconds?)\b)", "."),
    (r"(?<=[a-z]{2}\.)(?=[A-Za-z\d$])|(?<=[\d%)]\.)(?=[A-Za-z$])|(?<=\w\.)(?=[A-Z][a-z])|(?<=[%)]\.)(?=\d)", " "),
    (rf"(?<=[{HAN}A-Z]\.)(?=\d)|(?<=\d[a-z]\.)(?=\w)|(?<=[?!;])(?=[\w$])|(?<=,)(?=[^\W\d]|\$)|(?<=\D,)(?=\d)", " "),
    (r"(?<=[A-Za-z]:)(?=[A-Za-z]{2}|[\d$])|(?<=[a-z]{2})(?=[($])|(?<=\))(?=[A-Za-z]{2})", " "),
    (rf"(?:{_UNIT}|{_UNIT_AFTER_HAN}|(?<=\bin)(?=\^))(?: ?\^ ?)?([23])(?![\d.]\d|\d)", lambda m: "²³"[int(m[1]) - 2]),
    (r"(?<=[A-Za-z\d]) ?/ ?(?=[A-Za-z])", "/"),
    (rf"(?<=[{HAN}]) (?=[{HAN}\d])|(?<=\d) (?=[{HAN}])|\A | \Z", ""),
)

_AROUND_PLACEHOLDERS = rewrites(
    (rf"(?<![$\w]){PLACEHOLDER} ?\$(?!{PLACEHOLDER})", f"${PLACEHOLDER}"),
    (rf"(?<={PLACEHOLDER}) ?[x×*] ?(?=\$?{PLACEHOLDER})", " × "),
    (rf"(?<={PLACEHOLDER}) ?([-+=÷]) ?(?=\$?{PLACEHOLDER})", lambda match: f" {match[1]} "),
    (rf"(?<={PLACEHOLDER}) ?= ?(?=\?|_)", " = "),
    (rf"(?<={PLACEHOLDER}) ?([:/^]) ?(?={PLACEHOLDER})", lambda match: match[1]),
    (rf"(?<=[^\W\d]|[,.%{PLACEHOLDER}])(?=\$?{PLACEHOLDER})|(?<=[{PLACEHOLDER}%])(?=[^\W\d])", " "),
    (rf"(?<={PLACEHOLDER}) (?=°)|(?<=°) (?=[CF]\b)|(?<=\$) (?={PLACEHOLDER})", ""),
    (r" {2,}", " "),
)

_INNER_MARK = re.compile(r"(?s)(?:[，。;?!]|[,.](?!\d)).")
_GAP = re.compile(rf"(?<=[{HAN}])[ \n](?=[{HAN}])|(?<=\d)[ \n](?=[甲乙丙求问那])")
_SHORTEST_CLAUSE = 3

_FULL_WIDTH = dict(zip(",.?!;:()", "，。？！；：（）", strict=True))
_CHINESE_PUNCTUATION = rewrites(
    (r"[,?!;()]|(?<!\d)[.:]|[.:](?!\d)", lambda match: _FULL_WIDTH[match[0]]),
    (r"(?<![A-Za-z]) | (?![A-Za-z])", ""),
)


def strip_markup(text: TrackedText) -> TrackedText:
    """Fold characters and drop wrappers. Line breaks stay, as they show where labels are."""
    return text.rewrite(_CHARACTERS).rewrite(_MARKUP)


def is_tokenised(text: str) -> bool:
    return _TOKENISED.search(text) is not None


def _separate_chinese_clauses(text: TrackedText) -> TrackedText:
    """Where Chinese has no punctuation, its gaps part the clauses, unless they are so close that they part words."""
    if _INNER_MARK.search(text.string) or min(map(len, _GAP.split(text.string))) < _SHORTEST_CLAUSE:
        return text
    return text.edit((*gap.span(), ", ") for gap in _GAP.finditer(text.string))


def normalize_spacing(text: TrackedText) -> TrackedText:
    text = _separate_chinese_clauses(text).rewrite(_LINE_BREAKS)
    if is_tokenised(text.string):
        text = text.rewrite(_TOKENISED_SPACING)
    return text.rewrite(_SPACING)


def space_placeholders(masked: TrackedText) -> TrackedText:
    return masked.rewrite(_AROUND_PLACEHOLDERS)


def punctuate_chinese(masked: TrackedText) -> TrackedText:
    """Chinese encoders were trained on full-width punctuation and no spaces."""
    return masked.rewrite(_CHINESE_PUNCTUATION)
