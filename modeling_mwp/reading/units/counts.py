"""Things with a known count: the legs of a spider, the degrees of a triangle, the days of May."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Count:
    value: int
    large: str
    small: str
    needs: str  # a pattern that the text must also match


_LEGS = r"\b(?:legs?|paws|hooves)\b|of feet\b|animals and \ufffc feet|heads\b.*\bfeet\b|\bfeet\b.*\bheads"
_ANGLES = r"\bangles?\b|°|\bdegrees\b"
_SIDES = r"\b(?:sides?|perimeter|edges?|corners|vertices|angles?|sticks|matchsticks|straws|toothpicks|around|fenc)"
_DAYS = r"\b(?:days|daily|nights|(?:a|per|each|every|single) (?:day|morning|evening|night))\b"
_MONTH_OF_MAY = r"(?:\b(?:in|of|and|to|from|on|until|for|during) |\ufffc(?:th)? )may\b"
_PARTS = ("halves", "thirds", "fourths", "fifths", "sixths", "sevenths", "eighths", "ninths", "tenths")
_ZH_DAYS = r"(?:多少|几|每|[(（] ?[)）])天"

# For each small thing and what the text must say: the count, then the large things. After "=" come the words that
# call for one, where they are not its name or its name and "s".
_ENGLISH = {
    ("legs", _LEGS): """
        2 chicken hen duck goose=goose,geese bird rooster turkey ostrich=ostrich,ostriches parrot penguin flamingo crane
        2 person=people,person,humans,children,men,riders,farmers,owners chick pigeon peacock emu swan
        4 cow pig dog cat horse sheep goat rabbit lion tiger elephant zebra giraffe deer donkey camel frog lizard
        4 puppy=puppy,puppies kitten turtle tortoise hamster mouse=mouse,mice buffalo=buffalo,buffaloes lamb llama
        4 pony=pony,ponies bear
        6 ant beetle bee insect fly=flies ladybug ladybird butterfly=butterfly,butterflies grasshopper cricket
        8 spider octopus=octopus,octopuses""",
    ("wheels", r"\b(?:wheels?|tyres|tires)\b"): """
        2 bicycle bike motorcycle motorbike scooter
        3 tricycle trike rickshaw
        4 car wagon van jeep skateboard""",
    ("degrees", _ANGLES): """
        180 triangle=triangle,triangles,triangular,isosceles straight_line=straight
        180 supplementary_pair=supplementary,supplement
        90 complementary_pair=complementary,complement
        360 quadrilateral=quadrilateral,parallelogram,trapezium,trapezoid,kite,rhombus""",
    ("degrees", r"\bangles?\b"): "180 straight_line=parallel,parallelogram,rhombus,line,linear,interior",
    ("degrees", r"\bright[ -](?:angle|triangle)|square corner"): "90 right_angle=right,corner",
    ("degrees", rf"^(?=.*(?:{_ANGLES}))(?!.*\b(?:celsius|temperature))"): (
        "360 full_turn=turn,turns,point,circle,pie,revolution,rotation,reflex,clock,spinner,wheel,pizza,circular,"
        "exterior,sections,sectors"
    ),
    ("sides", _SIDES): """
        3 equilateral_triangle=equilateral
        5 pentagon=pentagon,pentagons,pentagonal
        6 hexagon=hexagon,hexagons,hexagonal
        7 heptagon
        8 octagon=octagon,octagons,octagonal
        9 nonagon
        10 decagon
        12 dodecagon""",
    ("sides", r"\b(?:many sides|many corners|sticks|matchsticks|straws|toothpicks)\b"): "3 triangle \n 4 square",
    ("faces", r"\b(?:surface|faces?|paint|cover|wrap)"): "6 cube",
    ("edges", r"\b(?:wire|frame|all (?:of )?(?:the|its) edges|many edges|its edges|the edges)\b"): "12 cube",
    ("items", r"\b(?:many|a|per|each|in|the|by) dozens?\b"): "12 dozen",
    ("items", r"\bmany pairs\b|\b(?:many|individual|single) (?:socks|shoes|gloves|mittens|boots|earrings|people|"
     r"children|students|skates|chopsticks|pupils|dancers)\b|\b(?:in|into) pairs"): "2 pair",
    ("ones", r"(?:\ufffc|many|of|in) tens?\b(?! (?:place|digit|column|thousand))"): "10 ten=tens,ten",
    ("ones", r"(?:\ufffc|many|whole) hundreds?\b(?! (?:place|digit|column|thousand))"): "100 hundred",
    ("ones", r"(?:\ufffc|many|in) thousands?\b(?! (?:place|digit|column))"): "1000 thousand",
    ("ones", r"(?:\ufffc|many) ten[ -]thousands\b"): "10000 ten_thousand=thousands",
    ("ones", r"(?:\ufffc|many) hundred[ -]thousands\b"): "100000 hundred_thousand=thousands",
    ("ones", r"(?:\ufffc|many|in) millions?\b(?! (?:place|digit|column))"): "1000000 million",
    **{
        (parts, rf"\b(?:into|in) {parts}\b"): f"{count} whole={parts}"
        for count, parts in enumerate(_PARTS, 2)
    },
    ("quarters", r"\b(?:cuts?|sliced?|divided?|folded|split)\b.*\b(?:into|in) quarters\b"): "4 whole=quarters",
    ("days", r"\bleap year"): "366 leap_year=leap \n 29 leap_February=february",
    ("days", rf"^(?!.*\bleap year).*{_DAYS}"): "28 February",
    ("days", _DAYS): "31 January March July August October December \n 30 April June September November",
    ("days", rf"^(?=.*{_DAYS}).*{_MONTH_OF_MAY}"): "31 May",
}  # fmt: skip
_CHINESE = {
    ("条腿", "[腿脚足]"): """
        2 鸡 鸭 鹅 鹤 鸵鸟 鸟 孔雀 鸽子
        4 兔 猪 牛 羊 狗 猫 马 龟 青蛙 鹿 骆驼 大象
        6 蜻蜓 蚂蚁 蝉 蜜蜂 蚱蜢 甲虫 蝴蝶 蛐蛐
        8 蜘蛛 螃蟹""",
    ("个轮子", "轮[子胎]|车轮|个轮"): "2 自行车 摩托车 电动车 \n 3 三轮车 \n 4 汽车=汽车,轿车",
    ("度", "°|\ufffc度|多少度|几度|度数|[顶底内锐]角"): """
        180 三角形 平角=平角,内角,直线,互补,补角
        90 直角=直角,互余,余角
        360 四边形=四边形,梯形 周角=周角,圆心角,扇形,钟面,时针,分针""",
    (
        "条边",
        "边长|周长|每条?边|小棒|火柴|围成",
    ): "3 等边三角形=等边三角形,正三角形 \n 5 五边形 \n 6 六边形 \n 8 八边形",
    ("条边", "小棒|火柴"): "3 三角形 \n 4 正方形",
    ("个面", "表面|[纸铁]皮|纸板|玻璃|[涂刷贴包]|个面"): "6 正方体",
    ("个面", "无盖|没有盖"): "5 无盖正方体=正方体",
    ("条棱", "棱长之?总?和|铁丝|框架|所有的?棱|每条棱"): "12 正方体",
    ("个", "(?:每|几|多少|一|\ufffc)打(?![折\ufffc字印扫])"): "12 打",
    ("只", "(?:几|多少)[双对]|[双对].*(?:几|多少)[只根]"): "2 双",
    ("个一", "个十(?![万亿分])"): "10 十=个十",
    ("个一", "个百(?![万亿分])"): "100 百=个百",
    ("个一", "个千(?![万亿分克米])"): "1000 千=个千",
    ("个一", "(?:个|多少|几|[)）])万|万.?[作为]单位"): "10000 万",
    ("个一", "个百万"): "1000000 百万=个百万",
    ("个一", "个千万"): "10000000 千万=个千万",
    ("个一", "(?:个|多少|几|[)）])亿|亿.?[作为]单位"): "100000000 亿",
    ("个月", "[每个]月"): "6 半年=上半年,下半年",
    ("半", "成两半"): "2 整个=两半",
    ("小时", "小时"): "24 一天=黑夜",
    ("天", "闰年"): "366 闰年",
    ("天", rf"^(?!.*闰年).*{_ZH_DAYS}"): "28 二月=二月,2月",
    ("天", rf"^(?=.*闰年).*{_ZH_DAYS}"): "29 闰年二月=二月,2月",
    ("天", _ZH_DAYS): """
        31 一月=一月份,1月 三月=三月,3月 五月=五月,5月 七月=七月,7月 八月=八月,8月 十月=十月,10月 十二月=十二月,12月
        30 四月=四月,4月 六月=六月,6月 九月=九月,9月 十一月=十一月,11月""",
}


def _by_word(table: dict[tuple[str, str], str]) -> dict[str, list[Count]]:
    counts: dict[str, list[Count]] = {}
    for (small, needs), rows in table.items():
        for value, *things in map(str.split, rows.strip().split("\n")):
            for large, _, words in (thing.partition("=") for thing in things):
                for word in words.split(",") if words else (large, large + "s")[: 1 + large.isascii()]:
                    counts.setdefault(word.lower(), []).append(Count(int(value), large.replace("_", " "), small, needs))
    return counts


COUNTS = _by_word(_ENGLISH) | _by_word(_CHINESE)
