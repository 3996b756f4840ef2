"""A solution in sentences that a child can read, and hints that stop short of the answer."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from ..algebra.expression import Source, format_number
from ..reading.language import detect_language
from ..reading.units.names import unit_after

if TYPE_CHECKING:
    from .solution import Solution, Step

# What to do at a step, in English and Chinese. `{all}` is every operand. An operator with no row is "worked out".
_ORDERS = {
    "+": ("add {0} and {1}", "把{0}和{1}加起来"),
    "-": ("take {1} away from {0}", "从{0}里减去{1}"),
    "*": ("multiply {0} by {1}", "用{0}乘{1}"),
    "/": ("divide {0} by {1}", "用{0}除以{1}"),
    "^": ("raise {0} to the power {1}", "求{0}的{1}次方"),
    "floordiv": ("find how many whole times {1} goes into {0}", "看{0}里最多有几个{1}"),
    "ceildiv": ("divide {0} by {1}, and round up so that nothing is left over", "用{0}除以{1}，有剩余就再加一"),
    "mod": ("divide {0} by {1}, and see what is left over", "用{0}除以{1}，看余下多少"),
    "round": ("round {0} to the nearest {1}", "把{0}四舍五入，精确到{1}"),
    "digit": ("look at the digit of {0} in the place worth {1}", "看{0}中计数单位是{1}的那一位"),
    "place": ("find what the digit {1} is worth in {0}", "看{0}中的{1}表示多少"),
    "ratio": ("write {0} to {1} as a ratio in its simplest form", "写出{0}与{1}的比，再化简"),
    "sqrt": ("find the square root of {0}", "求{0}的平方根"),
    "cbrt": ("find the cube root of {0}", "求{0}的立方根"),
    "sum": ("add up {all}", "把{all}加起来"),
    "mean": ("add up {all}, and divide by how many numbers there are", "把{all}加起来，再除以个数"),
    "median": ("put {all} in order, and find the middle", "把{all}按大小排好，找出中间的数"),
    "mode": ("find which of {all} comes most often", "找出{all}中出现次数最多的数"),
    "range": ("take the smallest of {all} away from the largest", "用{all}中最大的数减去最小的数"),
    "gcd": ("find the largest number that goes into {all}", "求{all}的最大公因数"),
    "lcm": ("find the smallest number that {all} go into", "求{all}的最小公倍数"),
    "next": ("look at how {all} change, and go on in the same way", "找出{all}的规律，接着写下去"),
    "solve": (
        "give what you do not know a letter, write what the story says about it, and solve",
        "设未知数，根据题意列方程求解",
    ),
    **dict.fromkeys(("==", ">", ">=", "max", "min", "most", "least"), ("compare {all}", "比较{all}")),
    **dict.fromkeys(("elapsed", "elapsed12"), ("count the minutes from {1} to {0}", "算出从{1}到{0}经过多少分钟")),
}
_OTHER = ("work with {all}", "用{all}计算")
_TO_ONE_UNIT = ("change {} into {}", "把{}化成{}")
_KINDS = {
    "+": ("adding", "加法"),
    "-": ("taking away", "减法"),
    "*": ("multiplying", "乘法"),
    **dict.fromkeys(("/", "floordiv", "ceildiv", "mod"), ("dividing", "除法")),
}
_SAYINGS = {
    "asked": ("The question is: {}", "题目问的是：{}"),
    "needless": ("You do not need {}.", "题中的{}用不到。"),
    "needed": ("The numbers that matter are {}.", "要用到的数是{}。"),
    "needed one": ("The number that matters is {}.", "要用到的数是{}。"),
    "look": ("Find the numbers in the problem that tell about this.", "在题目里找一找和问题有关的数。"),
    "fact": ("Remember that there are {}.", "我们知道，{}。"),
    "share": ("{} is {}.", "{}就是{}。"),
    "word": ("Here, “{}” means {}.", "题中的“{}”就是{}。"),
    "numbers": ("the numbers", "这些数"),
    "whole": ("The whole amount counts as 1.", "把整体看作单位“1”。"),
    "pi": ("Pi is about 3.14.", "圆周率取3.14。"),
    "given": ("The problem needs no working: read it again, slowly.", "这道题不用计算，再仔细读一读。"),
    "known": ("This needs no working: it is a fact to remember.", "这道题不用计算，是要记住的常识。"),
    "answer": ("So the answer is {}.", "所以答案是{}。"),
    "doubt": ("This may be wrong, so check it against the story.", "这个解法不一定对，请对照题目检查一下。"),
    "start": ("To start, {}.", "可以先{}。"),
    "start by": ("Start by {}.", "可以先用{}算一算。"),
    "none": ("There is no answer: {}.", "这道题没有得出答案。"),
}
_TURNS = (("First, ", "先"), ("Next, ", "再"), ("Then ", "然后"), ("Last, ", "最后"))
_COUNTED = re.compile(r" (?:[a-z]+ )??(?:[a-z]{2,}[^\Wsu]s|children|people|men|women|feet|fish|sheep)\b")
_VERB = re.compile(
    r"\b(?:is|has|was|does|goes|times|more|less|fewer|cost|weigh|hold|take|need|remain|leave|get|make)s?\b"
)
_STANDS_FOR_A_NUMBER = re.compile(r"(?i)half|dozen|twice|double|triple|quarter|半")
_IN_TWO_UNITS = re.compile(r"\d+ ?([^\W\d]+),? ?(?:and )?\d+ ?[^\W\d]+")
_MEASURE = re.compile("[个只本人名棵张块箱袋辆件支页台朵条根颗盒瓶把头匹次份岁包套双筐桶道题间位]")


class _Teller:
    def __init__(self, solution: "Solution", whole: "Solution") -> None:
        self.parts = whole.parts or [whole]
        self.solution, self.is_chinese = solution, detect_language(solution.problem) == "zh"
        self.is_a_fact = not solution.steps and not any(quantity.used for quantity in solution.quantities)

    def say(self, name: str, *words: str) -> str:
        return _SAYINGS[name][self.is_chinese].format(*words).replace("..", ".")

    def listed(self, words: list[str], link: str = "and") -> str:
        comma, link = ("、", "和") if self.is_chinese else (", ", f" {link} ")
        return link.join(filter(None, [comma.join(words[:-1]), words[-1]]))

    def amount(self, index: int) -> str:
        """A quantity as the problem writes it, with its unit or what it counts."""
        quantity, text = self.solution.quantities[index], self.solution.problem
        if not quantity.phrase.startswith(quantity.text):  # it has a currency sign
            return quantity.phrase
        counted = (_MEASURE if self.is_chinese else _COUNTED).match(quantity.phrase, len(quantity.text))
        if unit := unit_after(text, quantity.end):
            return text[quantity.start : unit.end()]
        return quantity.text + (counted[0] if counted and not _VERB.search(counted[0]) else "")

    def operand(self, value: str, source: Source) -> str:
        if source.kind == "step":
            return re.split(" = |解得 ", self.solution.steps[source.index].text)[-1]
        if source.kind == "quantity" and re.search(r"\d", self.solution.quantities[source.index].text):
            return self.amount(source.index)
        return format_number(Fraction(value))

    def order(self, step: "Step") -> str:
        operands = [self.operand(*one) for one in step.inputs]
        if step.op in ("*", "/", "floordiv", "ceildiv", "mod") and (
            self.is_chinese or len({one.split()[-1] for one in operands}) == 1
        ):
            operands = [
                one if _IN_TWO_UNITS.fullmatch(one) else re.sub(r"(?<=\d) ?[^\W\d]+$", "", one) for one in operands
            ]  # nobody divides children by children
        if step.op == "*" and step.unit and step.inputs[1][1].kind == "fact" and _IN_TWO_UNITS.fullmatch(operands[0]):
            return _TO_ONE_UNIT[self.is_chinese].format(operands[0], step.unit)
        if step.op == "^" and step.right in ("2", "1/2", "1/3"):
            named = {"2": ("multiply {0} by itself", "求{0}的平方"), "1/2": _ORDERS["sqrt"], "1/3": _ORDERS["cbrt"]}
            return named[step.right][self.is_chinese].format(*operands)
        return _ORDERS.get(step.op, _OTHER)[self.is_chinese].format(*operands, all=self.listed(operands or [""]))

    def reasons(self, step: "Step") -> Iterator[str]:
        """Where the step's numbers come from, unless the problem has them in just that form."""
        for value, source in step.inputs:
            if source.kind == "fact":
                yield self.say("fact", source.text or "")
            elif source.kind == "quantity":
                text, shown = self.solution.quantities[source.index].text, format_number(Fraction(value))
                if re.search("%|％|percent|折|成", text) and shown in step.text:
                    yield self.say("share", text, shown)
                elif both := _IN_TWO_UNITS.fullmatch(text):
                    exact = Fraction(value)
                    mixed = f"{int(exact)}{'又' if self.is_chinese else ' '}{exact % 1}" if "/" in shown else shown
                    yield self.say("share", text, mixed + " " * (not self.is_chinese) + both[1])
                elif _STANDS_FOR_A_NUMBER.search(text):
                    yield self.say("word", text.lower(), shown)
            elif source.kind == "constant" and value == "157/50":
                yield self.say("pi")
            elif source.kind == "constant" and value == "1" and step.op in "+-" and Fraction(step.result) % 1:
                yield self.say("whole")

    def opening(self) -> list[str]:
        return [self.say("asked", " ".join((self.solution.question or self.solution.problem).split()))]

    def needless(self) -> list[str]:
        """Not one that is said twice, and used where it is said again."""
        quantities = self.solution.quantities
        used = {quantity.value for quantity in quantities if quantity.used}
        unused = [
            one.phrase if one.value == "1" else self.amount(index)
            for index, one in enumerate(quantities)
            if one.value not in used and re.search(r"\d", one.text)
        ]
        return [self.say("needless", self.listed(unused, "or"))] if unused and not self.is_a_fact else []

    def explain(self) -> list[str]:
        solution = self.solution
        if solution.error is not None:
            return [self.say("none", solution.error[0].lower() + solution.error[1:])]
        sentences = self.opening() + self.needless() + [self.say("known")] * self.is_a_fact
        for index, step in enumerate(solution.steps):
            sentences += [reason for reason in dict.fromkeys(self.reasons(step)) if reason not in sentences]
            place = 0 if not index else 3 if index == len(solution.steps) - 1 else 2 - index % 2
            order = _TURNS[place][self.is_chinese] * (len(solution.steps) > 1) + self.order(step)
            sentence = f"{order}：{step.text}。" if self.is_chinese else f"{order[0].upper()}{order[1:]}: {step.text}."
            sentences.append(sentence.replace("..", "."))
        return [*sentences, self.say("answer", solution.display or ""), *[self.say("doubt")] * solution.doubtful]

    def gives_away(self, sentence: str) -> bool:
        """Whether it has the number of any part's answer, as it may by chance."""
        written = " ".join(f"{part.display} {part.exact}" for part in self.parts).replace(",", "")
        exact = {part.exact for part in self.parts}
        in_words = [
            one.text for one in self.solution.quantities if one.value in exact and not re.search(r"\d", one.text)
        ]
        texts = written, re.sub(r"(?<=\d),(?=\d{3})", "", sentence)
        hidden, shown = (set(re.findall(r"\d+(?:[./:]\d+)?", text)) for text in texts)
        has_terms = any(set((part.display or "").split(":")) <= shown for part in self.parts if part.kind == "ratio")
        return bool(hidden & shown) or has_terms or any(word in sentence for word in in_words)

    def hints(self) -> list[str]:
        solution = self.solution
        if solution.error is not None:
            return []
        if not solution.steps:
            return [*self.opening(), self.say("known" if self.is_a_fact else "given")]
        used = list(dict.fromkeys(self.amount(index) for index, one in enumerate(solution.quantities) if one.used))
        needed = self.say("needed" if len(used) > 1 else "needed one", self.listed(used)) if used else None
        facts = (source.text or "" for step in solution.steps for _, source in step.inputs if source.kind == "fact")
        hints = [self.say("look") if needed is None or self.gives_away(needed) else needed, *self.needless()]
        hints += [self.say("fact", fact) for fact in dict.fromkeys(facts)]
        first = self.say("start", self.order(solution.steps[0]))
        if self.gives_away(first) and (kind := _KINDS.get(solution.steps[0].op)):
            first = self.say("start by", kind[self.is_chinese])
        elif self.gives_away(first):
            order = _ORDERS.get(solution.steps[0].op, _OTHER)
            first = self.say(
                "start", (order if "{0}" not in order[0] else _OTHER)[self.is_chinese].format(all=self.say("numbers"))
            )
        return self.opening() + [hint for hint in (*hints, first) if not self.gives_away(hint)]


def explain(solution: "Solution") -> list[str]:
    return [sentence for part in solution.parts or [solution] for sentence in _Teller(part, solution).explain()]


def hints(solution: "Solution") -> list[str]:
    return [sentence for part in solution.parts or [solution] for sentence in _Teller(part, solution).hints()]
