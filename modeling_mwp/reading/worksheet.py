"""Drop what a worksheet puts around a problem: labels, marks, answer blanks, choices and instructions."""

import re

from .language import HAN
from .tracked_text import TrackedText, rewrites

_ZH = "[一二三四五六七八九十]"
_HEADING = (
    r"(?i:(?:word |practice |story |challenge |bonus |math )?"
    r"(?:question|problem|exercise|example|task|item|worksheet|homework|lesson|part|section|prob|ex|qn|no|q))"
)
_INDEX = r"\d{1,3}(?:[.-]\d{1,3}){0,2}(?: ?\([a-z]\)|[a-z]\b)?"
_LABEL = "|".join(
    (
        rf"{_HEADING}\.? ?#? ?{_INDEX}(?: of \d{{1,3}})?"
        r"(?: ?[:.)](?!\d)| ?:| ?[-—] |\n| (?=[A-Z(\[√_□]|-?\d|[a-z] ?[-+=]))",
        rf"{_HEADING}(?: (?:[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten)))? ?:",
        rf"#{_INDEX}[:.)]?",
        r"(?i:(?:page|pg?\.?|unit|chapter) ?\d{1,3}(?:[,:] ?| (?=#|q|ex|no\b|problem)))",
        r"(?i:(?:name|date|class|score) ?:? ?_{2,80})",
        r"(?i:(?:hi|hello|hey)(?: there| all)?[,.!]|(?:please|(?:can|could) (?:you|someone|anyone)(?: please)?) "
        r"(?:help|solve)[a-z ]{0,40}[.?!:])",
        r"\d{1,2}(?:\.\d\d?)?[ \n](?=(?:The|There|How|What|If|Find|He|She|Work out|Calculate|An? [a-z]{3,}) )",
        r"(?!1 )\d{1,2}(?:\.\d\d?)?[ \n](?=[A-Z][a-z]{1,12}(?<!s) (?:has|had|buys|bought) )",
        r"\d{1,3}[a-z]?(?:\.?\)|\.(?=[ \n]\D|[^\d \n]|[ \n]\d)|:(?= [A-Z])| [-—] (?=[A-Z])|\([a-z]\))",
        r"\d{1,2}\.\d{1,2}[.)] ",
        rf"\d{{1,3}}、(?=[{HAN}(]|[^、{HAN}]*[-+×*÷=])",
        r"[(\[] ?(?:\d{1,3}[a-z]?|[a-hA-H]|i{1,3}|iv|vi{0,3}) ?[)\]]\.?(?! ?[+*/×÷=^·]| ?- |[-%]| ?x ?[\d(]|\([-\d])",
        r"(?:[a-hA-H]|i{2,3}|iv)\)|(?:[a-hA-D]|I{1,3}|IV|VI{0,3}|i{1,3}|iv)\.(?= [A-Z][a-z ])",
        rf"(?:例题?|练习题?|习题|问题|题目?|应用题) ?(?:\d{{1,3}}(?:[:.、 \n]|(?=\())|{_ZH}?[:、])",
        rf"第(?:\d|{_ZH}){{1,3}}题[:.、 \n]",
        rf"{_ZH}、(?!{_ZH})|\({_ZH}\)",
        r"(?i:(?:please )?solve(?: this| the following)?(?: word)?(?: problem)? ?[:.])",
    )
)
_TOTAL = r"(?:total(?: for question \d{1,3})?(?::| is| =)? )?"
_MARKS = rf"(?i:[(\[] ?{_TOTAL}\d\d? ?(?:marks?|pts?\.?) ?[)\]]|\[ ?\d\d? ?points? ?\])"
_MARKS_AT_AN_EDGE = r"(?i:[(\[] ?(?:本题)?\d{1,2} ?(?:points?|分) ?[)\]])"

_LABELS = rewrites(
    (rf" ?{_MARKS}", ""),
    (rf"\A(?:(?:{_LABEL}|{_MARKS_AT_AN_EDGE})[ \n]?){{1,6}}(?=.)", ""),
    (rf"(?<=[.?!。\n])[ \n]?(?:{_MARKS_AT_AN_EDGE}|[(\[]\d{{1,2}}[)\]]\Z)", ""),
    (r"(?i)(?:(?<=\?)[ \n]?\d\d? ?(?:marks?|pts?)\.?|(?<=[^\W\d]\?)[ \n]?/ ?\d\d?)\Z", ""),
    # The label of a lone part: "... (a) How many ...?"
    (rf"(?<=[.?!。:;\n]) ?(?:\((?:[a-d1-9]|i{{1,3}})\)|[a-d1-9]\))(?= ?[A-Z{HAN}]| (?:how|what|find))", ""),
    (r"(?<=[.?!:]\n)[1-9a-d]\. (?=[A-Z])|(?<=[.?!\n]) ?(?:Question|Q) ?:", ""),
)

_ANSWER = r"(?:the |your |all |each )?(?:final )?(?:answers?|work|working|workings|reasoning|thinking|steps|solution)"
# Answers are exact, so a wish for their form changes nothing.
_FORMAT = (
    r"(?:in (?:its )?(?:simplest form|lowest terms)"
    r"|as a (?:decimal|mixed number|(?:simplified |common )?fraction(?: in (?:its )?(?:simplest form|lowest terms))?))"
    r"(?: if (?:necessary|needed))?"
)
_INSTRUCTION = (
    r"(?:please |be sure to |remember to |you must )?(?:"
    rf"(?:show|explain|justify|check|circle|box|underline|label) (?:me )?(?:all (?:of )?)?{_ANSWER}(?: out)?"
    rf"(?: (?:clearly|below|and (?:explain|check|circle|box|label) {_ANSWER}))?"
    r"|(?:explain|show) how you (?:know|got [a-z ]{1,20}|(?:found|solved|worked) [a-z ]{1,20})|explain(?: why)?"
    r"|(?:write|use|draw) an? (?:number sentence|equation|picture|diagram|bar model|model|number line)[a-z ]{0,50}"
    rf"|(?:write|put|give|enter) {_ANSWER} (?:below|here|in the (?:box|space)[a-z ]{{0,12}}|on the line|as a number"
    r"|in a (?:full|complete) sentence|(?:with|in) (?:the correct )?units)"
    rf"|(?:give|write|express|leave|answer)(?: {_ANSWER})? {_FORMAT}"
    r"|simplify(?: your answer)?(?: if possible)?"
    r"|(?:do not|don't) use a calculator|no calculators?(?: allowed)?|(?:let's )?(?:think|solve(?: it)?) step.by.step"
    r"|use (?:pictures|words|numbers)[a-z, ]{0,60}|why|how do you know|hint:[^\d().?]{1,80}+"
    r"|(?:answer|explain) in (?:\d|one|two|a) (?:(?:full|complete) )?sentences?"
    r"|(?:use|show|solve (?:it )?in) (?:\d|two|three) (?:different )?(?:methods|ways|strategies)"
    r"|请?用[两二三\d]种(?:不同的)?方法(?:解答|计算|解)?"
    r"|include units|thanks(?: in advance)?|thank you|(?:can you )?help(?: me)?(?: please)?|good luck"
    r"|请?(?:写出|列出)(?:计算|解题|解答)?(?:过程|算式|步骤)|请?列(?:综合算)?式(?:计算|解答)?|请?(?:用|列)方程解答?"
    r"|how did you [a-z ]{1,30}|(?:which|what) (?:operation|strategy|method)s? (?:did|do|would) you use"
    r"|write an? (?:addition|subtraction|multiplication|division) (?:number )?sentence|what do you (?:think|notice)"
    r"|你还能提出[^\d?。]{0,20}(?:\?请?(?:提出)?并?解答)?|说一?说你(?:是怎[么样][想算]的|的(?:想法|理由))|为什么"
    r"|请?说明理由|请解答|谢谢)"
)
BLANK = r"(?:_{2,200}+|\.{4,200}+|\( ?\)|\[ ?\]|□)"
_ANSWER_LINE = r"(?:answer|ans|solution|答案?|解|a(?= ?:))"
_CHOICE = r"\(?{} ?[).:] ?[^\n?]{{1,30}}?[ \n]"
_TRAILERS = rewrites(
    (r"(?:(?<=[\d)_])|(?<=\.\.\.)) [(\[]\d[)\]]\Z|(?<=__) /\d\d?\Z", ""),  # the marks for a sum
    (rf"\A(?P<keep>[^=]*+=[^=]*[\d)])[ \n,;，]+[a-z] ?= ?(?:{BLANK}|\?)?\Z", ""),  # "x = ___" after its equation
    (rf"(?i)(?<=[.?!。\n])[ \n]?\(?{_INSTRUCTION} ?[.!。?]{{0,3}}\)?[.。]?\Z", ""),
    (
        rf"(?i)(?<=[.?!。\n])[ \n]?{_ANSWER_LINE}\.? ?[:=]? ?\$?(?:{BLANK}[^\d?\n]{{0,20}})?\Z",
        "",
    ),
    (rf"(?:(?<=\?)[ \n]?|(?<=\.)\n)=? ?\$? ?{BLANK}[^\d?\n]{{0,20}}\Z", ""),
    (rf"(?i)(?<=[?\n])[ \n]?{_CHOICE.format('a')}{_CHOICE.format('b')}\(?c ?[).:][^?]{{1,100}}\Z", ""),
    (r"(?<=[.?!。])[ \n]?[\U0001f300-\U0001faff\u2600-\u27bf ]{1,20}\Z|[ \n]\Z|\A[ \n]", ""),
)
# Only a list that counts "1." and "2." is one: a wrapped line may well start with "5. How many".
_NUMBERED_LIST = re.compile(r"\n1[.)] [^\n]*+\n2[.)] ")
_LIST_NUMBERS = rewrites((r"(?<=[\w%)])\n[1-9][.)] ", ", "), (r"(?<=\n)[1-9][.)] ", ""))
_QUOTED = rewrites((r'\A"(?P<keep>[^"]*+)"\Z', ""))
_BLANKS = rewrites(
    (rf"(?<=[{HAN}]) ?(?:_++|\( ?\)|\[ ?\]|□)", "多少"),
    (r"_{2,}|\( ?\)|\[ ?\]|□", "___"),
)
_HAS_CONTENT = re.compile(r"\w")
_MAX_TRAILERS = 6  # instructions, blanks and choices come in any order


def strip_worksheet(text: TrackedText) -> TrackedText:
    stripped = text.rewrite(_LIST_NUMBERS) if _NUMBERED_LIST.search(text.string) else text
    stripped = stripped.rewrite(_QUOTED).rewrite(_LABELS)
    for _ in range(_MAX_TRAILERS):
        stripped, before = stripped.rewrite(_TRAILERS), stripped
        if stripped is before:
            break
    return stripped if _HAS_CONTENT.search(stripped.string) else text


def word_blanks(text: TrackedText) -> TrackedText:
    """Every blank to fill in, in the one form that the model knows."""
    return text.rewrite(_BLANKS)
