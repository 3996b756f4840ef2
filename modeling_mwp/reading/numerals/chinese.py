"""Chinese numerals, alone or mixed with digits, with 万 and 亿, 分之, 折 and 成."""

import re
from dataclasses import replace
from fractions import Fraction

from ..problem import PLACEHOLDER
from .passage import Numeral, Passage, check_digits, decimal, divide

_DIGITS = (
    dict(zip("零一二三四五六七八九", range(10), strict=True))
    | dict(zip("〇壹贰叁肆伍陆柒捌玖", range(10), strict=True))
    | {"两": 2, "兩": 2, "俩": 2, "仨": 3}
)
_PLACES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_DIGIT = f"[{''.join(_DIGITS)}]"
_PLAIN_DIGIT = "[零〇一二三四五六七八九]"
# 千 belongs to the unit in 千克 and 千米, and 百 to the word in 百分之 and 百货.
_SCALE = r"(?:[十拾佰仟万萬亿億]|百(?!分[之比点率数]|货|科|合)|千(?![克米瓦卡焦帕]|分之|纸鹤))"
START = f"[{''.join(_DIGITS | _PLACES | _MYRIADS)}半对翻双]"

_ARABIC = r"\d+(?:\.\d+)?"
_TOKEN = re.compile(rf"{_ARABIC}|.")
_WHOLE = rf"(?:{_DIGIT}|[十拾]|{_ARABIC}(?={_SCALE}))(?:{_SCALE}|{_DIGIT}|(?<![\d.]){_ARABIC}(?={_SCALE})){{0,60}}"
_NUMERAL = re.compile(rf"({_WHOLE})(?:点({_PLAIN_DIGIT}{{1,30}}+)(?![十刻]|分(?![米钟之]))({_SCALE}{{0,2}}))?")
_TERM = re.compile(rf"{_NUMERAL.pattern}|{_ARABIC}")
_DIGITS_AFTER_MYRIAD = re.compile(r"(?<=[万萬亿億])零?(\d{3,4})(?!\.?\d)")
_DIGITS_WITH_SCALE = re.compile(rf"{_ARABIC}{_SCALE}")
_MORE_THAN_SCALE = re.compile(r"[多余]([万亿])")
_ASKED_SCALE = re.compile(r"(?:多少|几)([万萬亿億])")
_PARTS_OF = re.compile(r"([百千万])?分之")
_AND = re.compile("又")
_DISCOUNT = re.compile(r"折(?![叠扣断痕线纸返])")
_TENTHS = re.compile(rf"成(?![人年员本绩品长功为群])({_PLAIN_DIGIT}|\d(?!\.?\d)|半)?")
_SIGN_WORD = re.compile(r"(?:零下|(?<![胜担欺])负)$")

_MEASURES = (
    "个個只隻本支枝张張条條块塊元角毛分秒天日周年岁歲人名位辆輛台架艘件套双雙对副把根棵株朵颗顆粒片页頁道题篇首次遍回趟"
    "场圈步层排行列组队班盒箱袋包瓶杯碗盘桶筐篮捆束堆份段节间座栋幢所家户头匹米厘毫克吨噸斤升里尺寸亩度倍种门封枚盆"
    "盏顶卷册部幅串打笼罐车船站级轮局球票字两下听男女"
)
_MEASURE = re.compile(
    rf"[多余]?(?:[{_MEASURES}]|扇(?!形)|小[时時组队]|千[克米瓦]|公[斤里顷分]|[平立]方|星期|摄氏|[℃°%]|[ck]?[mg]\b)"
)
_ARITHMETIC_BEFORE = re.compile(r"(?:[加减乘除]以?|加上|减去|等于|是|为|得|比|的)$")
_ARITHMETIC_AFTER = re.compile(r"[加减乘除]|等于|的(?:\d|[和差积商一二两三四五六七八九十])|[多少大小]\d|[,.?]|$")
_RESULT_FOLLOWS = re.compile(r"[是得后再的]")
_NAME_BEFORE = re.compile(r"(?:第|(?<![个每一两])星期|礼拜|(?<![每一两二三四五六七八九十\d])周|(?<![最起])初)$")
_NAME_AFTER = re.compile(
    r"年级|年級|年[(\d一二三四五六七八九]\d?\)?班|\(\d{1,2}\)|[、,]?[一二三四五六](?:、[一二三四五六])*[两三]?个?(?:年级|班|月份)|"
    r"角[形板尺]|[边邊]形|月|号|號|等[奖品]|季度|年期|位数(?!学)|位小数|分[米]?之几|[\"']|级品|黄金周|[儿劳国][童动庆]|期间|[楼]"
)
_GROUP_NAME = re.compile(r"班|[小中]?队|小?组|车间")
_POINTED_AT = re.compile(r"(?:[这那哪每同另某任]|[甲乙丙丁A-Da-d]、?[乙丙丁B-Db-d]) ?$")
_IDIOM = re.compile(
    r"十分(?![钟之鐘])(?=[^,.?\d])|十字|十足|十位(?=[是上和与比]|数字)|[一三四五六七八十][一八四](?=[节\"国儿劳长假期小])|三三两两|七上八下|五颜六色|"
    r"四[周面季川处肢舍]|五[入金星彩]|三[好轮峡明国]|八[达宝戒]|九[寨龙江]|二[手胡维]|[零陆伍拾](?![零一二三四五六七八九点十百千万拾佰仟])|"
    r"两(?:[地车人城队站端者港边侧旁头家班船数组面]|个?数)|一点[一儿点]?(?![零二三四五六七八九])|半[径圆岛途导]|千万(?=[不别要])"
)
_TWO_PEOPLE = re.compile(r"两[人车头家组队班面]")
_COUNT_FOLLOWS = re.compile(r"[每了有来走去剩下多少坐成运养买]$")
_OPERATOR_BEFORE = re.compile(r"(?:[加减乘除]以?|加上|减去|等于)$")
_ONE_IS_COUNTED = re.compile(r"(?:了|[走掉去]|[买卖拿送取借运飞游跑开][来出进]|剩下?|给[^\d,.]{0,3}|[多少加减和与])$")
_ONE_IS_AN_ARTICLE = re.compile(r"[批些堆部段种样起共定般直下次条项]|[^,.?;\d]{1,12}(?<![和与、])\d")
_HALF = re.compile(r"一半|半(?=个|小时|天|年|斤|米|千[克米]|公[斤里]|[瓶杯桶箱袋碗盒吨圈价块升]|分钟|数)")
_HALF_IS_A_NAME = re.compile(r"[上下前后另]$")
_AND_A_HALF = re.compile(r"(个|小时|天|年|斤|米|岁|倍|圈|[瓶杯桶箱袋碗盒吨])半(?![径圆])")
_ONE_ENDS_CLAUSE = re.compile(rf"(?<=[有买卖吃用借])一[{_MEASURES}](?:[,.;]|$)(?<![下次天步倍].)")
_EACH = re.compile(r"[每各][^,.;]{0,12}$")
_KINDS = re.compile(r"[样类]")
_HAS = re.compile(r"(?:有|[买卖吃用]了)$")

# Amounts with a smaller unit, named or implied: 3元5角, 三块五, 一米七五.
_FIGURE = r"[\d一二三四五六七八九]"
_AMOUNT_ENDS = r"(?=[,;?!)一每钱的高长买卖是和又还比了]|\.(?!\d)|$)"
_IMPLIED = r"(?:[\d二三四五六七八九半]|一(?=[,;?!.一]|$))"
_SMALLER_UNITS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"([元块塊])零?({_FIGURE}|两)[角毛](?![形板尺巾衣线])(?:({_FIGURE}|两)分(?![钟之米给成])|({_IMPLIED}){_AMOUNT_ENDS})?",
        rf"([元块塊])(零|0)({_FIGURE})分(?![钟之米给成])",
        rf"([角毛])({_FIGURE}|两)分(?![钟之米给成])",
        rf"(斤)({_FIGURE})两",
        rf"([元块塊米])([零0]|{_IMPLIED})([\d二三四五六七八九]){_AMOUNT_ENDS}",
        rf"([元块塊米角毛])({_IMPLIED}){_AMOUNT_ENDS}",
    )
)
_AREA = re.compile(r"[面体容]积")
_DOUBLING = re.compile(r"翻了?([一两二三])番|翻倍|双倍")
_DOZENS = re.compile(r"打(?=鸡蛋|铅笔|啤酒|袜子|毛巾|手套|[乒羽]|可乐|汽水|饮料|[玫鲜]|杯子|本子|练习本|[钢圆])")
_DOZEN_IS_A_UNIT = re.compile(r"(?:每|几|多少)打|12|十二")
_QUARTER_HOURS = re.compile(r"([一两三])刻钟")
_TEN_THOUSAND = re.compile(r"w(?![A-Za-z])")
_POWER = re.compile(r"[灯瓦电]|功率")
_OUNCES = re.compile(r"(?<=[一二三四五六七八九十])两$")


def read_chinese(passage: Passage, start: int) -> Numeral | None:
    """The Chinese numeral at `start`, as a quantity where it counts something and as a word where it does not."""
    if passage.text.startswith("打对折", start - 1):
        return Numeral(start, start + 2, Fraction(1, 2), "percent", mask=f"{PLACEHOLDER}折")
    if phrase := _read_phrase(passage, start):
        return phrase
    if half := passage.after(start, _HALF):
        is_name = passage.before(start, _HALF_IS_A_NAME)
        return Numeral(start, half.end(), Fraction(1, 2), "fraction", "word" if is_name else "quantity")
    if (parts := passage.after(start, _PARTS_OF)) and parts[1]:
        return _read_parts_of_a_scale(passage, parts)
    number = _read_numeral(passage, start)
    if number is None:
        return None
    longer = with_chinese_tail(passage, number)
    if passage.before(start, _NAME_BEFORE) and (number.end - start == 1 or passage.text[start - 1] == "第"):
        return replace(number, role="word")
    if longer != number or _counts(passage, number):
        return longer
    return replace(number, role="word", doubt=number.doubt or _doubt_about_word(passage, number))


def read_digits_with_scale(passage: Passage, start: int) -> Numeral | None:
    """3.5万, 1亿2000万 and the like."""
    return _read_numeral(passage, start) if passage.after(start, _DIGITS_WITH_SCALE) else None


def with_chinese_tail(passage: Passage, number: Numeral) -> Numeral:
    number = _with_fraction(passage, number) or _with_discount(passage, number) or number
    if number.role == "quantity" and number.kind == "number":
        number = _with_smaller_unit(passage, number) or _with_counting_unit(passage, number) or number
    if scale := passage.after(number.end, _MORE_THAN_SCALE):
        number = number if _is_asked_in(passage, scale[1]) else _scaled(number, scale)
    if sign := passage.before(number.start, _SIGN_WORD):
        return replace(number, start=sign.start(), value=-number.value)
    return number


def whole_number(written: str) -> int:
    """The value of 二十五, or -1 for what is not one number."""
    value = _whole_value(written, 1, "")
    return -1 if value is None else int(value)


def _read_phrase(passage: Passage, start: int) -> Numeral | None:
    """翻一番, 双倍, 一刻钟 and 半打."""
    if doubling := passage.after(start, _DOUBLING):
        mask = f"{PLACEHOLDER}倍" if doubling[0] == "双倍" else f"是原来的{PLACEHOLDER}倍"
        return Numeral(start, doubling.end(), Fraction(2 ** _DIGITS[doubling[1] or "一"]), mask=mask)
    if quarters := passage.after(start, _QUARTER_HOURS):
        return Numeral(start, quarters.end(), Fraction(15 * _DIGITS[quarters[1]]), mask=f"{PLACEHOLDER}分钟")
    if passage.text.startswith("半打", start):
        return _with_counting_unit(passage, Numeral(start, start + 1, Fraction(1, 2)))
    return None


def _with_smaller_unit(passage: Passage, whole: Numeral) -> Numeral | None:
    """三块五 and 3元5角 are 3.5 of the first unit."""
    match = next(filter(None, (passage.after(whole.end, pattern) for pattern in _SMALLER_UNITS)), None)
    if not match or whole.value.denominator != 1:
        return None
    unit, *figures = filter(None, match.groups())
    if unit == "米" and (figures == ["半"] or whole.value >= 10):
        return None
    if unit == "米" and figures in (["2"], ["3"]) and passage.mentions(_AREA):  # 5米2 for 5 m²
        return None
    digits = "".join("5" if figure == "半" else str(_DIGITS.get(figure, figure)) for figure in figures)
    return whole.extended(match.end(), whole.value + decimal("." + digits), suffix=unit)


def _with_counting_unit(passage: Passage, number: Numeral) -> Numeral | None:
    """两打鸡蛋 is 24 eggs, and 1w is 1万."""
    if passage.after(number.end, _DOZENS) and not passage.mentions(_DOZEN_IS_A_UNIT):
        return number.extended(number.end + 1, number.value * 12, suffix="个")
    if passage.language == "zh" and passage.after(number.end, _TEN_THOUSAND) and not passage.mentions(_POWER):
        return replace(number.extended(number.end + 1, number.value * 10**4), doubt='"w" was taken for 万')
    return None


def _doubt_about_word(passage: Passage, number: Numeral) -> str:
    """In 有五苹果 only the measure word is missing."""
    is_named = passage.after(number.start, _IDIOM) or passage.after(number.end, _NAME_AFTER)
    if (
        number.value > 2
        and not is_named
        and not passage.after(number.end, _KINDS)
        and passage.before(number.start, _HAS)
    ):
        return "no measure word follows it; write it in digits if it is needed"
    return ""


def _scaled(number: Numeral, scale: re.Match[str]) -> Numeral:
    return number.extended(scale.end(), number.value * _MYRIADS[scale[1]], suffix="多")


def _is_asked_in(passage: Passage, scale: str) -> bool:
    """In 多少万元 the scale is the unit of the answer, and is no part of any number."""
    return any(match[1] == scale for match in passage.mentions(_ASKED_SCALE))


def _read_numeral(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _NUMERAL)
    if not match:
        return None
    written = _OUNCES.sub("", match[0])
    in_asked_unit = _is_asked_in(passage, written[-1])
    if in_asked_unit:
        written = written[:-1]
    end = start + len(written)
    whole, _, rest = written.partition("点")
    value = _whole_value(whole, _MYRIADS[match[0][-1]] if in_asked_unit and not rest else 1, passage.text[end:][:2])
    if value is None:
        is_rough = len(whole) <= 4 and passage.after(end, _MEASURE) and not passage.after(start, _IDIOM)
        return Numeral(start, end, role="word", doubt="it is not one exact number" if is_rough else "")
    if rest:
        value += decimal("." + "".join(str(_DIGITS[digit]) for digit in match[2]))
        for scale in rest[len(match[2]) :]:
            value *= (_PLACES | _MYRIADS)[scale]
    elif not in_asked_unit and (digits := passage.after(end, _DIGITS_AFTER_MYRIAD)):
        value, end = value + int(digits[1]), digits.end()
    unit_differs = not in_asked_unit and written[-1] in _MYRIADS and passage.mentions(_ASKED_SCALE)
    return Numeral(start, end, value, doubt="the question asks in another scale" if unit_differs else "")


def _whole_value(written: str, unit: int, following: str) -> Fraction | None:
    """The value of 三千零五, or of 两万五 with its last place implied. None for digits side by side, as in 七八."""
    check_digits(sum(character.isdecimal() or character in _DIGITS for character in written))
    total = section = Fraction(0)
    digit: Fraction | None = None
    place = 1  # the last one named, which gives a final bare digit its own
    for token in _TOKEN.findall(written):
        if token in _PLACES:
            place = _PLACES[token]
            section, digit = section + (1 if digit is None else digit) * place, None
        elif token in _MYRIADS:
            place, amount = _MYRIADS[token], section + (digit or 0)
            total = total + amount * place if total > place and amount else (total + amount) * place
            section, digit = Fraction(0), None
        elif digit is not None:
            return None
        elif _DIGITS.get(token) == 0:
            place = 1
        else:
            digit = Fraction(_DIGITS[token]) if token in _DIGITS else decimal(token)
    if unit > 1:
        return total / unit + section + (digit or 0)
    implied = place // 10 if place >= 100 and not following.startswith("千") else 1
    if following.startswith("千") and place == 10**4 and digit:  # 一万五千米
        return (total + digit * 1000) / 1000
    return total + section + (digit or 0) * implied


def _read_term(passage: Passage, start: int) -> Numeral | None:
    match = passage.after(start, _TERM)
    if not match:
        return None
    term = _read_numeral(passage, start) if match[1] else Numeral(start, match.end(), decimal(match[0]))
    return term if term and term.role == "quantity" else None


def _read_parts_of_a_scale(passage: Passage, parts: re.Match[str]) -> Numeral | None:
    if passage.text.startswith("百", parts.end()):
        count: Numeral | None = Numeral(parts.end(), parts.end() + 1, Fraction(100))
    else:
        count = _read_term(passage, parts.end())
    if count is None:
        return Numeral(parts.start(), parts.end(), role="word")
    share = replace(count, start=parts.start())
    return share.extended(count.end, count.value / (_PLACES | _MYRIADS)[parts[1]], "percent", "%")


def _with_fraction(passage: Passage, number: Numeral) -> Numeral | None:
    """三分之一, 二又三分之一 and 两个半."""
    if passage.after(number.end, _AND) and (denominator := _read_term(passage, number.end + 1)):
        part = _with_numerator(passage, denominator)
        return part and number.extended(part.end, number.value + part.value, "fraction")
    if half := passage.after(number.end, _AND_A_HALF):
        return number.extended(half.end(), number.value + Fraction(1, 2), "fraction", half[1])
    return _with_numerator(passage, number)


def _with_numerator(passage: Passage, denominator: Numeral) -> Numeral | None:
    if not passage.text.startswith("分之", denominator.end):
        return None
    numerator = _read_term(passage, denominator.end + 2)
    if numerator is None:
        return None
    value = divide(numerator.value, denominator.value, passage.text[denominator.start : numerator.end])
    return denominator.extended(numerator.end, value, "fraction")


def _with_discount(passage: Passage, number: Numeral) -> Numeral | None:
    """八折 is 80% and 八五折 85%; 三成 is 30% and 三成五 35%."""
    if passage.after(number.end, _DISCOUNT):
        written = passage.text[number.start : number.end]
        if len(written) == 2 and all(digit in _DIGITS for digit in written):
            number = Numeral(number.start, number.end, Fraction(10 * _DIGITS[written[0]] + _DIGITS[written[1]]))
        if 0 < number.value < 100:
            divisor = 100 if number.value > 10 else 10 if number.value >= 1 else 1
            return number.extended(number.end + 1, number.value / divisor, "percent", "折")
    if (tenths := passage.after(number.end, _TENTHS)) and 0 < number.value <= 10:
        last = tenths[1] or "0"
        hundredths = 5 if last == "半" else _DIGITS[last] if last in _DIGITS else int(last)
        return number.extended(tenths.end(), number.value / 10 + Fraction(hundredths, 100), "percent", "%")
    return None


def _counts(passage: Passage, number: Numeral) -> bool:
    start, end = number.start, number.end
    if number.role != "quantity":
        return False
    if passage.after(start, _TWO_PEOPLE) and passage.before(start, _COUNT_FOLLOWS):
        return True
    idiom = passage.after(start, _IDIOM)
    if (idiom and idiom.end() >= end) or (number.value < 32 and passage.after(end, _NAME_AFTER)):
        return False
    if end - start > 1:
        return True
    if passage.before(start, _POINTED_AT) and (number.value == 1 or not passage.text.endswith("每", 0, start)):
        return False
    if not passage.after(end, _MEASURE):
        if passage.before(start, _OPERATOR_BEFORE) and passage.after(end, _RESULT_FOLLOWS):
            return True
        follows = passage.after(end, _ARITHMETIC_AFTER)
        return bool(follows and (passage.before(start, _ARITHMETIC_BEFORE) or follows[0] not in ",.?"))
    if number.value == 1:
        counted = passage.before(start, _ONE_IS_COUNTED) and not passage.after(end, _ONE_IS_AN_ARTICLE)
        stands_alone = passage.after(start, _ONE_ENDS_CLAUSE) and not passage.before(start, _EACH)
        return bool(counted or stands_alone) or passage.text.startswith("倍", end)
    return not passage.after(end, _GROUP_NAME) or passage.text.endswith(("成", "分为", "有"), 0, start)
