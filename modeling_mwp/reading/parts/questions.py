"""The questions of a passage, each with the sentences that belong to it."""

import re
from dataclasses import dataclass, field

from ...errors import ProblemError
from ..language import Language
from ..normalization import normalize_spacing
from ..numerals.passage import caseless
from ..question import find_sentences, has_question_word
from ..rounding import read_rounding
from ..tracked_text import TrackedText, rewrites
from ..worksheet import BLANK, strip_worksheet, word_blanks
from ..written.statements import read_written

_ANSWER_BLANKS = rewrites(
    (rf"(?i)(?<=\?)\s*(?:answer ?:|答:)? ?\$?{BLANK}(?:[^\d?\n]{{0,12}}(?=\n))?(?! ?[-+×*÷=])", "")
)
_UNKNOWN_MARK = re.compile(r"(?<=[-+×*÷/^])\?|\?(?= ?[+×*÷/^=])|\?(?=[^\"]*\" [a-z])|\?(?=\")(?<!\A)")
_ONLY_AN_ORDER = caseless(
    r"(?:please )?(?:(?:solve|estimate(?! the (?!answer))|convert it)\b[^\d]*|(?:calculate|compute|evaluate|"
    r"work(?: it)? out|find(?: out)?|what is)"
    r"(?: it| this| the (?:answer|following))?[.?!:]*)|(?:(?:列式)?计算|多少)[.?!:]*"
)
_FINDS_THINGS = caseless(r"(?!find|calculate).+\bfind \$?\d+\b(?! ?[-+×*÷/%]).*\.")  # "You dig, then find 5 coins."
_STORYS_OWN = re.compile(r"[^求算问]*多少[^求算问]*\.")
_LEAD = caseless(r"^.+,(?= (?:how|what)\b)")
YES_OR_NO = caseless(r"(?:^|, )(?:is|are|was|were|do|does|did|will|can|could|has|have)\b|[吗嘛]|(.)不\1")
INSTRUCTION = caseless(
    r"\(|(?:please )?(?:round|show|explain|answer|leave|simplify|use|take|hint|(?:give|write) (?:an?|it|its number))\b|"
    r".*\b(?:your|the) (?:final )?answers?\b|得数|结果|保留|精确"
)
# Orders that ask for a number, beyond those that `find_question` prefers to the last sentence.
_ORDER = caseless(
    r"(?:[^,]+, )?(?:now |then |please )?(?:express|state|give|say|total|add (?:up|together)|sum|price|write|name|"
    r"report|tally|quote|average|(?:change|turn|put) .* in(?:to)?|round \d)\b(?! (?:is|was|of|for)\b|:)|"
    r"(?:[^,]+, )?(?:(?:tell|predict) how|(?:count|figure|record|recover|cost|value|project|add) "
    r"(?:up )?(?:the|his|her|their|all|every))\b|请?(?:帮我|算|写出|说出|列式)"
)
_SUPPOSES = re.compile("如果|若|假如|要是")
# These ask for words or a picture, or hold the blank for the answer to the question before.
_WANTS_NO_NUMBER = caseless(
    r"(?:explain|draw|sketch|describe|justify|why|how (?:did|do|can|would) you|which (?:operation|method|strategy)|"
    r"write an? [a-z ]*(?:sentence|equation|story))\b|答:|你?还?能?提出|请?画(?:一画|出)|为什么"
)


@dataclass
class Question:
    asking: TrackedText
    stated: list[TrackedText] = field(default_factory=list)  # whole sentences, which hold for the later parts too
    supposed: list[TrackedText] = field(default_factory=list)  # clauses that lead up to the question
    after: list[TrackedText] = field(default_factory=list)


Sentences = tuple[list[TrackedText], list[Question], list[TrackedText]]  # the story, its questions, and what follows


def written_value(text: TrackedText) -> bool | None:
    """Whether the text, as written mathematics, has a value. None if it is a story."""
    text, rounding = read_rounding(text)
    try:
        return True if read_written(strip_worksheet(text), rounding is not None) else None
    except ProblemError:
        return False


def is_written(text: TrackedText) -> bool:
    return written_value(text) is not None


def find_questions(text: TrackedText, language: Language, labelled: bool = False) -> Sentences:
    clean = normalize_spacing(word_blanks(strip_worksheet(text).rewrite(_ANSWER_BLANKS)))
    questions: list[Question] = []
    pending: list[TrackedText] = []
    sentences = find_sentences(_UNKNOWN_MARK.sub("#", clean.string), language)
    for index, ((start, end), asks) in enumerate(sentences):
        sentence, is_last = clean[start:end], index == len(sentences) - 1
        is_first = not questions and not pending
        if _ORDER.match(sentence.string) and not INSTRUCTION.match(sentence.string) and sentence.string[-1] not in ",:":
            # Before any question, an order with a number is the story's: "Put 12 eggs into each box."
            asks = asks or labelled or bool(questions) or not (is_first or re.search(r"\d", sentence.string))
        elif labelled and is_last and not questions:
            asks = asks or has_question_word(sentence.string) or is_written(sentence)
        elif asks and not labelled:
            # In a Chinese text that marks its questions, 多少 before a full stop is the story's: 按出资多少分配。
            is_unmarked = _STORYS_OWN.fullmatch(sentence.string) and "?" in clean.string[end:]
            asks = not is_unmarked and _is_a_question(
                sentence.string, language, is_first, is_last or sentences[index + 1][1]
            )
        is_blank = questions and not pending and "___" in sentence.string and not re.search(r"[\d=]", sentence.string)
        if (_WANTS_NO_NUMBER.match(sentence.string) and not re.search(r"\d", sentence.string)) or (
            is_blank and questions[-1].asking.string.endswith("?")
        ):
            continue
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
            questions.append(Question(sentence, pending[:whole], supposed))
            pending = []
        elif questions and not pending and INSTRUCTION.match(sentence.string) and not is_last:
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
        return bool(YES_OR_NO.search(sentence) or re.search("[呢谁哪]|什么", sentence))
    return not is_first and not INSTRUCTION.match(sentence)
