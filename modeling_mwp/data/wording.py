"""What a line of a worksheet looks like: a question, a sum, a label, a heading or an answer key."""

import re
from typing import Any

from .rows import distinct_names

ASKS = re.compile(
    r"(?im)[?？]|多少|几|求|计算|__|[=＝][\s．.]*$|\b(?:how (?:many|much|long|far|old)|find the|calculate|work out)\b"
    r"|(?:^|[.,:)] +)(?:how|what|find|compute|determine|solve|evaluate)\b"
    r"|(?:^|[.)] +)(?-i:Simplify|Convert|Add|Subtract|Multiply|Divide|Double|Halve|Share|Round|Increase|Decrease)\b"
)
NUMBER = re.compile(
    r"(?i)\d+(?:[.,]\d+)*|[½¼¾两二三四五六七八九十百千万]+|teen\b|\b(?:two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|dozen|half|twice)\b"
)
ENDED = re.compile(r"""(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?:[.?!。？！．=＝_]|marks?[)\]])["”’')）\]]*$""")
# "7." and "Q7" number a problem. "(a)" and "(1)" letter its parts, or number problems where no story stands above.
LABEL = re.compile(
    r"(?i)(?:[*#\s]|\x1b\[[\d;]*m)*"  # Markdown, or a terminal's colours
    r"(?:(?P<word>question|problem|exercise|example|task|no|q|例|第) ?[.#]? ?(?P<named>\d+)题?(?:[.:)：、]|\b)"
    r"|(?P<plain>\d{1,5})(?P<mark>[.．](?!\d)|[)）、]|\t)|(?P<bullet>[•●▪]|[-*](?= [^\W\d])|q(?:uestion)? ?:)"
    r"|[(（](?P<bracketed>\d{1,2})[)）](?! ?[-+×÷*/=])|(?P<circled>[①-⑳])"
    r"|[(（]?(?P<letter>[a-z]|i{2,3}|iv)"
    r"(?:[)）]|(?<=[a-e])\.(?= )))[*\s]*"
)
ANSWER_SECTION = re.compile(r"(?i)[#*\s]*(?:answers|answer key|solutions|参考答案)[:：*\s]*")

_KEY_NAMES = {
    "answer": r"(?:correct |final )?(?:answer(?: key)?|ans\.?)|key|(?:参考|正确)?答案|答",
    "equation": r"equation|算式|列式",
    "solution": r"solution|working|explanation|解析|解答?",
}
KEY = re.compile(
    r"(?i)(?:^|(?<=[\n?？.。=]))[ \t]*[(（\[【*]*(?:"
    + "|".join(f"(?P<{name}>{labels})" for name, labels in _KEY_NAMES.items())
    + r")\**(?: ?[:：=】]|(?= [-–] | \$?\d[\d.,/]*$))\**(?: [-–] )?[ \t]*"
)
_TITLE = re.compile(
    r"(?i)^#+ |^[一二三四五六七八九十]、|练习|作业|单元|试卷|测[试验]|姓名|口算|[算用空]题|第.{1,3}页"
    r"|\b(?:name|date|score) ?[:_]"
    r"|\b(?:(?:work)?sheet|homework|quiz|exercises?|practice|revision|maths?|mathematics|arithmetic|problems|questions"
    r"|sums|addition|adding|subtracti(?:on|ng)|multipl(?:ication|ying)|divi(?:sion|ding)|fractions|decimals"
    r"|times tables?"
    r"|(?:grade|year|class|week|day|unit|lesson|chapter|section|part|page|set|test|level) (?:\d+[a-z]?|[a-z]))\b"
)
_STATES = re.compile(r"(?i)\b(?:ha[sd]|have|is|are|was|were|costs?|takes?|gets?|each)\b|[有，]")


def unlabelled(text: str) -> str:
    label = LABEL.match(text)
    return text[label.end() :] if label else text


def is_sum(text: str) -> bool:
    """Written mathematics that stands alone: `56 ÷ 7 =`, `__ - 9 = 14` or `2x + 3 = 7`, but not one of a system."""
    text = unlabelled(text[: key.start()] if (key := KEY.search(text)) else text)
    text = re.sub(r"(?<=[\d)_□]) ?[xX] ?(?=[\d(_□])| x (?=[a-z]\b)| of ", "×", text)
    if re.search(r"[^\W\d_]{2}|[一-鿿]", text) or len(set(re.findall("[A-Za-z]", text))) > 1:
        return False
    return bool(re.search(r"\d", text) and re.search(r"[^\s(] *[-+−–×÷*/=^＋－＝]", text))


def is_whole(text: str) -> bool:
    """Whether it has both a question and a number."""
    return bool(ASKS.search(text) and NUMBER.search(unlabelled(text)))


def is_problem(cell: str) -> bool:
    """As against a title or a column's name. `2024-07-02` and `3/4` are dates."""
    if is_sum(cell):
        return not re.fullmatch(r"[\d/:-]+(?: [\d:]+)?", cell)
    return bool(NUMBER.search(cell) and (ASKS.search(cell) or (ENDED.search(cell) and _STATES.search(cell))))


def is_wordy(cell: str) -> bool:
    return is_problem(cell) or bool(re.search(r"\s(?:\S+\s+){2}|[一-鿿]{6}|\w[?？]$", cell))


def is_title(text: str) -> bool:
    """A line that is plainly no problem: `Week 3 homework`, `Name: ____`, `二、应用题`, a rule."""
    if not re.search(r"[^\W_]", text):
        return True
    if (
        len(text) > 100
        or not _TITLE.search(text)
        or re.search(r"[?？]|多少|\d *(?:[+×÷*=]|(?:and|by|from) \d)|(?i:how m)", text)
    ):
        return False
    if re.match("[一二三四五六七八九十]、", text):
        return len(re.sub(r"[(（].*[)）]", "", text)) < 12
    if re.match(
        r"(?i)(?:answer|attempt|complete|do|solve) (?:all|these|the following)\b.* (?:questions|problems)", text
    ):
        return True
    tells = _STATES.search(text) or ENDED.search(text.rstrip("_")) or ASKS.search(text.replace("_", ""))
    return not (tells and (NUMBER.search(text) or len(text.replace("_", "").split()) > 8))


def split_key(text: str, fields: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Move `Answer: 7` and its like from under a problem into its fields."""
    marked = re.sub(r"\nA ?:(?!.*\nB ?:)", "\nAnswer:", text) if re.match(r"Q(?:uestion)? ?\d* ?[:.]", text) else text
    # Only what follows the question is its key: "Solve the equation: ..." and "Key: * = 5 books" belong to the problem.
    asked, counted = ASKS.search(marked), NUMBER.search(marked)
    start = max(
        asked.start() if asked else 0, marked.rfind("?"), marked.rfind("？"), counted.end() if counted else len(marked)
    )
    keys = [key for key in KEY.finditer(marked, start) if key["answer"] or marked[key.start() - 1] == "\n"]
    if not keys:
        return text, fields
    found = list(fields.items())
    for key, end in zip(keys, [*(key.start() for key in keys[1:]), len(marked)], strict=True):
        value = marked[key.end() : end].strip()
        value = value.rstrip(")）]") if re.search(r"[(（\[]", key[0]) else value.rstrip("*")
        if re.search(r"[^\W_]", value) and "__" not in value:  # not a blank for the pupil
            found.append((str(key.lastgroup), value))
    names = distinct_names([name for name, _ in found])
    return marked[: keys[0].start()].rstrip(), dict(zip(names, (value for _, value in found), strict=True))
