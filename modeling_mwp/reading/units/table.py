"""The units. Two of them convert only where they share a dimension and a system."""

from dataclasses import dataclass
from fractions import Fraction

from ..language import word_set


@dataclass(frozen=True, eq=False)
class Unit:
    dimension: str
    system: str
    size: Fraction  # in the system's base unit
    singular: str
    plural: str
    symbols: tuple[str, ...]  # abbreviations and signs, the usual one first
    chinese: tuple[str, ...]  # the usual name first
    spellings: tuple[tuple[str, str], ...]  # every singular with its plural, as "metre" and "meter"

    def is_symbol(self, word: str) -> bool:
        """Whether `word` is an abbreviation or a sign, which does not change with the number."""
        return word.lower().rstrip(".") in self.symbols

    def name(self, plural: bool, like: str = "") -> str:
        """The English name, spelt as `like` spells it."""
        return next((pair for pair in self.spellings if like.lower() in pair), self.spellings[0])[plural]


# Each row: size | names, with "/" before a plural that is not the name and "s" | symbols | Chinese names
_ROWS = {
    ("length", "metric"): """
        1/1000 | millimetre, millimeter | mm | 毫米
        1/100 | centimetre, centimeter | cm, cms | 厘米, 公分
        1/10 | decimetre, decimeter | dm | 分米
        1 | metre, meter | m | 米
        1000 | kilometre, kilometer | km, kms | 千米, 公里""",
    ("length", "imperial"): """
        1 | inch/inches | in, ins | 英寸
        12 | foot/feet | ft | 英尺
        36 | yard | yd, yds |
        63360 | mile | mi | 英里""",
    ("area", "metric"): """
        10000 | hectare | ha, hm² | 公顷
        2000/3 | mu/mu | | 亩""",
    ("area", "imperial"): "6272640 | acre | | 英亩",
    ("volume", "metric"): """
        1/1000000 | millilitre, milliliter | ml, mls | 毫升
        1/100000 | centilitre, centiliter | cl |
        1/1000 | litre, liter | l, ltr | 升, 公升
        1 | kilolitre, kiloliter | kl |""",
    ("volume", "liquid"): """
        1/6 | teaspoon | tsp |
        1/2 | tablespoon | tbsp |
        1 | fluid ounce | fl oz |
        8 | cup | c |
        16 | pint | pt, pts | 品脱
        32 | quart | qt, qts | 夸脱
        128 | gallon | gal | 加仑""",
    ("mass", "metric"): """
        1/1000 | milligram | mg | 毫克
        1 | gram, gramme | g, gm, gms | 克
        50 | liang/liang | | 两
        500 | jin/jin | | 斤
        1000 | kilogram, kilo, kilogramme | kg, kgs | 千克, 公斤
        100000 | quintal | |
        1000000 | tonne, metric ton | t | 吨""",
    ("mass", "imperial"): """
        1 | ounce | oz | 盎司
        16 | pound | lb, lbs | 磅
        224 | stone | st |
        32000 | ton | |""",
    ("money", "dollar"): "1 | cent | ¢, c | 美分 \n 100 | dollar, buck | $ | 美元",
    ("money", "coin"): "5 | nickel | | \n 10 | dime | | \n 25 | quarter | |",
    ("money", "sterling"): "1 | penny/pence, penny/pennies | p | 便士 \n 100 | pound | £ | 英镑",
    ("money", "euro"): "1 | cent | c | \n 100 | euro | € | 欧元",
    ("money", "rupee"): "1 | paisa/paise | p | \n 100 | rupee | ₹, rs | 卢比",
    ("money", "yuan"): "1 | fen/fen | | 分 \n 10 | jiao/jiao | | 角, 毛 \n 100 | yuan/yuan | ¥ | 元, 块",
    ("time", "time"): """
        1 | second | s, sec, secs | 秒, 秒钟
        60 | minute | min, mins | 分钟, 分
        3600 | hour | h, hr, hrs | 小时, 时, 钟头
        86400 | day | | 天, 日, 昼夜
        604800 | week | wk, wks | 周, 星期
        1209600 | fortnight | |
        2628000 | month | | 个月, 月
        7884000 | quarter-year | | 季度
        31536000 | year | yr, yrs | 年
        315360000 | decade | |
        3153600000 | century/centuries | | 世纪""",
    ("speed", "metric"): """
        5/18 | kilometre per hour/kilometres per hour | km/h, kph, kmph, km/hr | 千米/时, 千米/小时
        1 | metre per second/metres per second | m/s | 米/秒""",
    ("speed", "imperial"): "1 | mile per hour/miles per hour | mph, mi/h |",
}
_POWERS = {2: ("area", "square", "sq", "²", "平方"), 3: ("volume", "cubic", "cu", "³", "立方")}


def _unit(dimension: str, system: str, row: str) -> Unit:
    (size,), names, symbols, chinese = (tuple(filter(None, cell.strip().split(", "))) for cell in row.split("|"))
    spellings = tuple((one, many or one + "s") for one, _, many in (name.partition("/") for name in names))
    return Unit(dimension, system, Fraction(size), *spellings[0], symbols, chinese, spellings)


def _raised(length: Unit, power: int) -> Unit:
    dimension, word, short, sign, han = _POWERS[power]
    spellings = tuple((f"{to} {one}", f"{to} {many}") for to in (word, short) for one, many in length.spellings)
    symbol = length.symbols[0]
    symbols = (symbol + sign, f"{short} {symbol}", f"{word} {symbol}")
    chinese = tuple(han + name for name in length.chinese)
    return Unit(dimension, length.system, length.size**power, *spellings[0], symbols, chinese, spellings)


_PLAIN = [_unit(*key, row) for key, rows in _ROWS.items() for row in rows.strip().split("\n")]
SQUARES = {unit: _raised(unit, 2) for unit in _PLAIN if unit.dimension == "length"}
CUBES = {unit: _raised(unit, 3) for unit in SQUARES}
UNITS = (*_PLAIN, *SQUARES.values(), *CUBES.values())

# What people take these to be, where the sizes give no whole number. Other such pairs do not convert.
CALENDAR = {("year", "week"): 52, ("month", "day"): 30, ("year", "fortnight"): 26}
# A word's further readings, which count only beside a unit that they convert to.
ALSO = {"ounce": "fluid ounce", "ounces": "fluid ounce", "oz": "fluid ounce", "ton": "tonne", "tons": "tonne"}
# Words that name units without being one.
IMPLIED = {
    "hourly": "hour", "daily": "day", "weekly": "week", "fortnightly": "fortnight", "monthly": "month",
    "yearly": "year", "annual": "year", "annually": "year", "annum": "year", "everyday": "day",
    "night": "day", "nights": "day", "去年": "year", "今年": "year",
    "mph": "mile hour", "kph": "km hour", "kmph": "km hour", "rpm": "minute", "cc": "cm³",
    "时速": "hour", "全年": "year", "年薪": "year", "年利率": "year", "月薪": "month", "月租": "month",
}  # fmt: skip
# Words that are units only after a number, "per", "how many" or the like; and those that are only after a number.
NEED_A_CUE = word_set("m g l h second yard foot cup min sec 米 克 升 吨 斤 元 分 时 天 日 周 星期 月 年 角 秒")
NEED_A_NUMBER = word_set("s t p c in ins st ha mu pt pts mi gal stone stones buck bucks 两 毛 块")
