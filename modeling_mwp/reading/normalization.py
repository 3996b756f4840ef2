"""Bring typed text to one clean form: line breaks and spacing."""

import re

from .language import HAN
from .problem import PLACEHOLDER
from .tracked_text import TrackedText, rewrites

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
    (r"(?<=\$) (?=-?\.?\d)(?<!\d\$ )|(?<=\d)/-(?![\d(])", ""),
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


def is_tokenised(text: str) -> bool:
    return _TOKENISED.search(text) is not None


def _separate_chinese_clauses(text: TrackedText) -> TrackedText:
    """Where Chinese has no punctuation, its gaps part the clauses, unless they are so close that they part words."""
    if _INNER_MARK.search(text.string) or min(map(len, _GAP.split(text.string))) < _SHORTEST_CLAUSE:
        return text
    return text.edit((*gap.span(), ", ") for gap in _GAP.finditer(text.string))


def normalize_spacing(text: TrackedText) -> TrackedText:
    text = _separate_chinese_clauses(text)
    if "\n" in text.string:
        text = text.rewrite(_LINE_BREAKS)
    if is_tokenised(text.string):
        text = text.rewrite(_TOKENISED_SPACING)
    return text.rewrite(_SPACING)


def space_placeholders(masked: TrackedText) -> TrackedText:
    return masked.rewrite(_AROUND_PLACEHOLDERS)


def punctuate_chinese(masked: TrackedText) -> TrackedText:
    """Chinese encoders were trained on full-width punctuation and no spaces."""
    return masked.rewrite(_CHINESE_PUNCTUATION)
