"""Find the sentence, or in Chinese the clause, that asks."""

import re
from dataclasses import dataclass
from typing import Literal

from .language import Language, word_set
from .numerals.passage import caseless
from .problem import PLACEHOLDER
from .tracked_text import Edit, TrackedText

QuestionRule = Literal["asking", "last"]
Span = tuple[int, int]

_SENTENCE_END = re.compile(r"""(?:[?!]|\.(?<!\.\.)(?!\.))["')\]]{0,3}(?= |$)""")
_CLAUSE_END = re.compile(r"""(?:[?!,;]|\.(?!\d))["')\]]{0,3}""")
_LAST_WORD = re.compile(r"[A-Za-z.]*$")
_TITLES = word_set("mr mrs ms dr prof st mt sr jr capt sgt rev messrs e.g i.e vs approx rs no")
_SHORT_FORMS = word_set(
    """a.m p.m ft in oz lb lbs sq cu yd yds mi km kg cm mm ml gm hr hrs min mins sec secs gal qt pt tsp tbsp doz etc
    inc co ltd ave jan feb mar apr aug sep sept oct nov dec avg pkg wt"""
)
_OPENER = caseless(
    r" (?:how|what|find|calculate|work out|if|the|then|he|she|they|it|there|each|by|in|at|"
    r"after|determine|compute|when)\b"
)
_CLAUSE_START = r"(?:^|[,:;] |\b(?:then|so|now|please|hence) )\(?"
_INTERROGATIVE = caseless(
    r"\bhow (?:many|much|long|far|old|tall|high|fast|wide|deep|heavy|big|large|often)\b|"
    rf"{_CLAUSE_START}(?:(?:in|at|by|for|after|to|on) )?what(?:'?s)?\b(?! (?:he|she|they|remain|is left|was left))|"
    r"^which\b|多少|几(?![何乎])|幾|多[长远高重大久宽深]"
)
_ORDER = caseless(
    rf"{_CLAUSE_START}(?:find|calculate|compute|determine|work out|figure out|evaluate|estimate|solve|convert|"
    r"tell me|count the|give the|state the)\b|(?<![要需请追])求(?!得|出的)|"
    r"^计算(?![器机时]|的?结果[是为]|得[到出])|___"
)
_EQUALS_WHAT = re.compile(r"= ?[.?]?$")
_FORMAT = caseless(r"^\(?(?:please )?(?:give|state|estimate|convert|calculate) (?:the|your) (?:final )?answer\b")
_ASIDE = caseless(
    r"^\(?(?:(?:can|could|will|would) (?:you|anyone|someone) (?:please )?(?:help|explain|show|solve (?:it|this))|"
    r"how (?:do|did|can) you know|why\b|is (?:that|this|it|my answer) (?:right|correct)|any ideas|"
    r"what do you (?:think|notice)|为什么|你还能提出|你(?:知道|会算|能算出来)吗|对吗)"
)
_ASKS = r"(?:how (?:many|much)|what (?:is|are))\b"
_TWO_IN_ONE = caseless(rf"\b{_ASKS}[^?]{{1,200}}?(?P<link>,? and |(?:(?<=\bleft)|(?<=\bhave)) )(?={_ASKS})")

_AUXILIARY = r"(?:is|are|was|were|do|does|did|will|would|can|could|should|must|has|have|had)\b"
_RUN_ON_QUESTION = caseless(
    r"(?:\.\.\.)? (?=(?:(?:so|now|then|and) )?(?:"
    r"(?:(?:in|by|after|for|at) )?how (?:many|much|long|far|old|tall|high|fast|wide|deep|heavy|big)\b"
    rf"(?: [a-z'-]{{1,20}}){{0,4}}? {_AUXILIARY}|(?P<verbless>how (?:many|much)\b)"
    rf"|what'?s\b|what(?: (?:percent(?:age)?|fraction)(?: [a-z]{{1,20}}){{0,4}}?)? {_AUXILIARY}"
    r"|(?:find|calculate|compute|determine|work out) (?:the|its|his|her|their|how)\b))"
)
_ENDS_IN_AMOUNT = caseless(rf"{PLACEHOLDER}%?(?: [a-z]{{1,12}})?$")
# A word after which a sentence cannot end.
_UNFINISHED = caseless(
    r"(?:[,:;(=-]|\b(?:and|or|but|so|then|if|when|while|after|before|because|that|which|than|as|of|to|for|by|in|at|on|"
    r"from|with|about|into|plus|minus|times|is|are|was|were|be|has|have|had|do|does|did|will|can|must|knows?|out|find|"
    r"me|us|see|decide|wonders?|wondered|asks?|asked|calculate|determine|compute|estimate|please|you|we|they|i|now|"
    r"holds?|makes?|costs?|needs?|equals?|gets?|gives?|weighs?|leaves?|approximately|what|until|since|where))$"
)
_CONDITION = caseless(r"\b(?:if|when|given|suppose|assuming|after|since|while|because|whenever)\b")
_NEW_SUBJECT = caseless(rf" (?=(?:he|she|they|we|i|there)(?: [a-z']{{1,20}}){{1,4}} \$?{PLACEHOLDER})")
_OPENS_A_QUESTION = caseless(r"\b(?:how|what|which|find|calculate|compute|determine|evaluate)\b")
_CHINESE_STATEMENT = re.compile(rf"[有了每长宽高重买用剩多少][^{PLACEHOLDER}]{{0,4}}{PLACEHOLDER}")
_CHINESE_QUESTION = re.compile(
    r"(?:[两二三]人|他们)?(?:一共|总共)|还[剩有要需差]|现在|请?问|(?<![要需请追])求|那么|平均每|可以|几天|需要"
)
_LOOK_BACK = 16


@dataclass(frozen=True)
class Question:
    span: Span
    is_interrogative: bool
    is_one_of_several: bool


def close_run_on(masked: TrackedText, language: Language) -> TrackedText:
    """Put in the marks that are missing where statements run on into the question."""
    if language == "other":
        return masked
    spans = _split(masked.string, language)
    if language == "zh":
        return masked.edit(_chinese_marks(masked.string) if len(spans) == 1 else ())
    return masked.edit(_english_marks(masked.string, *spans[-1]))


def is_run_on(masked: str, question: Question, language: Language) -> bool:
    """Whether a Chinese text of several statements is still one clause."""
    is_one_clause = language == "zh" and question.span == (0, len(masked)) and "的" not in masked
    return is_one_clause and len(_CHINESE_STATEMENT.findall(masked)) > 1


def _can_end(masked: str, position: int) -> bool:
    return not _UNFINISHED.search(masked, max(0, position - _LOOK_BACK), position)


def _follows_two_amounts(masked: str, start: int, position: int) -> bool:
    ends_in_amount = _ENDS_IN_AMOUNT.search(masked, max(0, position - _LOOK_BACK), position)
    return bool(ends_in_amount) and masked.count(PLACEHOLDER, start, position) > 1


def _english_marks(masked: str, start: int, end: int) -> list[Edit]:
    first = masked.find(PLACEHOLDER, start, end)
    gap = _RUN_ON_QUESTION.search(masked, first, end) if first >= 0 else None
    if not gap or not _can_end(masked, gap.start()) or _OPENS_A_QUESTION.search(masked, start, gap.start()):
        return []
    if gap["verbless"] and not _follows_two_amounts(masked, start, gap.start()):
        return []  # "The 5 boys ate how many apples?"
    if "," in masked[start : gap.start()]:  # the writer does punctuate, and meant one sentence
        return []
    marks: list[Edit] = [(*gap.span(), ". ")]
    if condition := _CONDITION.search(masked, start, gap.start()):  # it belongs to the question
        space = condition.start() - 1
        if condition[0].lower() != "if" or space <= first or masked[space] != " " or not _can_end(masked, space):
            return []
        marks = [(space, space + 1, ". "), (*gap.span(), ", ")]
    subjects = _NEW_SUBJECT.finditer(masked, first, marks[0][0])
    return [*((*space.span(), ". ") for space in subjects if _can_end(masked, space.start())), *marks]


def _chinese_marks(masked: str) -> list[Edit]:
    last = masked.rfind(PLACEHOLDER)
    opener = _CHINESE_QUESTION.search(masked, last + 1)
    if not opener or masked.count(PLACEHOLDER) < 2 or not _CHINESE_STATEMENT.search(masked):
        return []
    before, asked = masked[: opener.start()], masked[opener.start() :]
    is_linked = any(link in before for link in "的和与") and len(_CHINESE_STATEMENT.findall(before)) < 2
    if is_linked or "的" in before[last:]:
        return []  # one clause with a long subject
    asks = _INTERROGATIVE.search(asked) or _ORDER.search(asked)
    return [(opener.start(), opener.start(), ", ")] if asks and not _INTERROGATIVE.search(before) else []


def find_question(masked: str, language: Language, rule: QuestionRule) -> Question:
    spans = _split(masked, language)
    if language == "zh" and rule == "asking":
        spans = _join_conditions(masked, spans)
    ranks = [_rank(masked[start:end]) for start, end in spans]
    best = max(ranks)
    asking = [span for span, rank in zip(spans, ranks, strict=True) if rank == best or rank >= 2]
    start, end = spans[-1] if rule == "last" else asking[-1]
    sentence = masked[start:end]
    several = (best >= 2 and len(asking) > 1) or bool(_TWO_IN_ONE.search(sentence))
    is_interrogative = _INTERROGATIVE.search(sentence) or _EQUALS_WHAT.search(sentence)
    return Question((start, end), bool(is_interrogative) and not _ORDER.search(sentence), several)


def find_sentences(text: str, language: Language) -> list[tuple[Span, bool]]:
    """Each sentence, or in Chinese clause, and whether it plainly asks. "How many ... and how many ...?" is two."""
    spans = _split(text, language)
    if language == "zh":
        return [(span, _rank(text[slice(*span)]) == 2) for span in _join_conditions(text, spans)]
    found: list[tuple[Span, bool]] = []
    for start, end in spans:
        while two := _TWO_IN_ONE.search(text, start, end):
            found.append(((start, two.start("link")), True))
            start = two.end("link")
        found.append(((start, end), _rank(text[start:end]) == 2 or (bool(found) and text[:start].endswith("and "))))
    return found


def has_question_word(sentence: str) -> bool:
    return bool(_INTERROGATIVE.search(sentence) or _ORDER.search(sentence))


def _rank(sentence: str) -> int:
    """2 for a sentence that plainly asks, 1 for one that may, 0 for a statement, and less for an aside."""
    has_quantity = PLACEHOLDER in sentence
    if _ASIDE.search(sentence) and not has_quantity and not _INTERROGATIVE.search(sentence):
        return -1
    if _FORMAT.search(sentence):
        return 0
    if sentence.rstrip("\"')]").endswith("?") or "多少" in sentence or _ORDER.search(sentence):
        return 2
    if _EQUALS_WHAT.search(sentence):
        return 2
    return 1 if _INTERROGATIVE.search(sentence) else 0


def _split(masked: str, language: Language) -> list[Span]:
    if language == "zh":
        ends = [match.end() for match in _CLAUSE_END.finditer(masked)]
    else:
        ends = [match.end() for match in _SENTENCE_END.finditer(masked) if _ends_sentence(masked, match)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(masked)], strict=True):
        piece = masked[start:end]
        if any(character.isalnum() or character in (PLACEHOLDER, "_") for character in piece):
            spans.append((end - len(piece.lstrip()), end))
    return spans or [(0, len(masked))]


def _join_conditions(masked: str, clauses: list[Span]) -> list[Span]:
    """In 再看多少页，就正好看完？ the last clause has the question mark, but only completes the one before it."""
    joined: list[Span] = []
    for start, end in clauses:
        previous = masked[slice(*joined[-1])] if joined else ""
        completes = masked[end - 1] == "?" and not _INTERROGATIVE.search(masked[start:end])
        if completes and previous.endswith(",") and _INTERROGATIVE.search(previous):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _ends_sentence(masked: str, mark: re.Match[str]) -> bool:
    if mark[0] != ".":
        return True
    match = _LAST_WORD.search(masked, max(0, mark.start() - 12), mark.start())
    word = match[0] if match else ""
    if word.lower() in _TITLES:
        return False
    is_initial = len(word) == 1 and word.isupper() and not masked.endswith("°", 0, mark.start() - 1)
    if not (is_initial or "." in word or word.lower() in _SHORT_FORMS):
        return True
    return bool(_OPENER.match(masked, mark.end())) or (not is_initial and masked[mark.end() :][1:2].isupper())
