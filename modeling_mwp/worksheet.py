"""Drop what a worksheet puts around a problem: labels, marks, answer blanks, choices and instructions."""

import re

from .language import HAN
from .tracked_text import TrackedText, rewrites

_HEADING = (
    r"(?i:(?:word |practice |story |challenge |bonus |math )?"
    r"(?:question|problem|exercise|example|task|item|worksheet|homework|lesson|part|section|prob|ex|qn|no|q))"
)
_INDEX = r"\d{1,3}(?:[.-]\d{1,3}){0,2}(?: ?\([a-z]\)|[a-z]\b)?"
_LABEL = "|".join(
    (
        rf"{_HEADING}\.? ?#? ?{_INDEX}(?: of \d{{1,3}})?(?: ?[:.)](?!\d)| ?:| ?[-—] |\n| (?=[A-Z(\[]))",
        rf"{_HEADING}(?: (?:[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten)))? ?:",
        rf"#{_INDEX}[:.)]?",
        r"\d{1,3}[a-z]?(?:\.?\)|\.(?=[ \n]\D|[^\d \n]|[ \n]\d)|:(?= [A-Z])| [-—] (?=[A-Z])|\([a-z]\))",
        r"\d{1,2}\.\d{1,2}(?:[.)] | (?=(?:An?|The|There|How|What|If|Find) ))",
        rf"\d{{1,3}}、(?=[{HAN}(])",
        r"[(\[] ?(?:\d{1,3}[a-z]?|[a-hA-H]|i{1,3}|iv|vi{0,3}) ?[)\]]\.?(?! ?[-+*/×÷=^])",
        r"(?:[a-hA-H]|i{2,3}|iv)\)|[a-h]\.(?= [A-Z])",
        r"(?:例题?|练习题?|习题|问题|题目?|应用题) ?(?:\d{1,3}(?:[:.、 \n]|(?=\())|[一二三四五六七八九十]?[:、])",
        r"第[\d一二三四五六七八九十]{1,3}题[:.、 \n]|[一二三四五六七八九十]、(?![一二三四五六七八九十])|\([一二三四五六七八九十]\)",
        r"(?i:(?:please )?solve(?: this| the following)?(?: word)?(?: problem)? ?[:.])",
    )
)
_MARKS = r"(?i:[(\[] ?(?:total:? )?\d{1,2} ?(?:marks?|pts?\.?) ?[)\]]|\[ ?\d{1,2} ?points? ?\])"
_MARKS_AT_AN_EDGE = r"(?i:[(\[] ?(?:本题)?\d{1,2} ?(?:points?|分) ?[)\]])"

_LABELS = rewrites(
    (rf" ?{_MARKS}", ""),
    (rf"\A(?:(?:{_LABEL}|{_MARKS_AT_AN_EDGE})[ \n]?){{1,4}}(?=.)", ""),
    (rf"(?<=[.?!。])[ \n]?(?:{_MARKS_AT_AN_EDGE}|[(\[]\d{{1,2}}[)\]]\Z)", ""),
    # The parts of a problem: "(a) How many ...? (b) Find ...".
    (rf"(?<=[.?!。:;\n]) ?(?:\((?:[a-d1-9]|i{{1,3}})\)|[a-d1-9]\))(?= ?[A-Z{HAN}]| (?:how|what|find))", ""),
    (r"(?<=\n)[1-9a-d]\. (?=[A-Z])|(?<=[.?!\n]) ?(?:Question|Q) ?:", ""),
)

_ANSWER = r"(?:the |your |all |each )?(?:final )?(?:answers?|work|working|workings|reasoning|thinking|steps|solution)"
_INSTRUCTION = (
    r"(?:please |be sure to |remember to |you must )?(?:"
    rf"(?:show|explain|justify|check|circle|box|underline|label) (?:me )?(?:all (?:of )?)?{_ANSWER}(?: out)?"
    rf"(?: (?:clearly|below|and (?:explain|check|circle|box|label) {_ANSWER}))?"
    r"|(?:explain|show) how you (?:know|got [a-z ]{1,20}|(?:found|solved|worked) [a-z ]{1,20})|explain(?: why)?"
    r"|(?:write|use|draw) an? (?:number sentence|equation|picture|diagram|bar model|model|number line)[a-z ]{0,50}"
    rf"|(?:write|put|give|enter) {_ANSWER} (?:below|here|in the (?:box|space)[a-z ]{{0,12}}|on the line|as a number"
    r"|in a (?:full|complete) sentence|(?:with|in) (?:the correct )?units)"
    r"|(?:do not|don't) use a calculator|no calculators?(?: allowed)?|(?:let's )?(?:think|solve(?: it)?) step.by.step"
    r"|include units|thanks(?: in advance)?|thank you|(?:can you )?help(?: me)?(?: please)?|good luck"
    r"|请?(?:写出|列出)(?:计算|解题|解答)?(?:过程|算式|步骤)|请?列(?:综合算)?式(?:计算|解答)?|请?(?:用|列)方程解答?"
    r"|请?说明理由|请解答|谢谢)"
)
_BLANK = r"(?:_{2,40}+|\.{4,40}+|\( ?\)|\[ ?\]|□)"
_CHOICE = r"\(?{} ?[).:] ?[^\n?]{{1,30}}?[ \n]"
_TRAILERS = rewrites(
    (rf"(?i)(?<=[.?!。\n])[ \n]?(?:\(?{_INSTRUCTION} ?[.!。?]?\)?[.。]?[ \n]?){{1,4}}\Z", ""),
    (
        rf"(?i)(?<=[.?!。\n])[ \n]?(?:answer|ans|solution|答案?|解|a(?= ?:))\.? ?[:=]? ?\$?(?:{_BLANK}+[^\d?\n]{{0,20}})?\Z",
        "",
    ),
    (rf"(?<=\?)[ \n]?=? ?\$? ?{_BLANK}+[^\d?\n]{{0,20}}\Z", ""),
    (rf"(?i)(?<=[?\n])[ \n]?{_CHOICE.format('a')}{_CHOICE.format('b')}\(?c ?[).:][^?]{{1,100}}\Z", ""),
    (r"(?<=[.?!。])[ \n]?[\U0001f300-\U0001faff\u2600-\u27bf ]{1,20}\Z|[ \n]\Z|\A[ \n]", ""),
)
_QUOTED = rewrites((r'\A"(?P<keep>[^"]*+)"\Z', ""))
_BLANKS = rewrites((rf"_{{2,}}|\( ?\)|\[ ?\]|□|(?<=[{HAN}])_", "___"))
_HAS_CONTENT = re.compile(r"\w")
_MAX_TRAILERS = 3  # an instruction, a blank and a mark come in any order


def strip_worksheet(text: TrackedText) -> TrackedText:
    stripped = text.rewrite(_QUOTED).rewrite(_LABELS)
    for _ in range(_MAX_TRAILERS):
        stripped, before = stripped.rewrite(_TRAILERS), stripped
        if stripped is before:
            break
    return stripped.rewrite(_BLANKS) if _HAS_CONTENT.search(stripped.string) else text
