"""First names, and swapping those of a story for others."""

import random
import re

_LISTS = {
    "female": """
        Ada Abigail Aisha Alice Amara Amelia Amy Ana Angela Anika Anna Beatrice Bella Beth Bianca Brenda Camila
        Carla Carol Chloe Claire Cora Daniela Debbie Diana Donna Elena Eliza Ella Emily Emma Erin Esther Eva
        Fatima Fiona Freya Gabriela Gina Gloria Greta Hannah Heidi Helen Imani Ines Irene Isabel Jane Janet
        Jasmine Jennifer Jessica Jill Joan Julia Karen Kate Keisha Laura Layla Leah Lena Linda Lisa Lucy Lydia
        Maria Marta Mary Maya Megan Mei Melissa Mia Molly Monica Nadia Nancy Naomi Natalie Nina Nora Olivia
        Paula Phoebe Priya Rachel Rebecca Rita Rosa Ruth Sally Sandra Sara Sarah Sofia Stella Susan Tanya Tara
        Tina Valerie Vera Wendy Yasmin Yuki Zara Zoe""",
    "male": """
        Aaron Adam Ahmed Alan Albert Andre Andrew Anthony Arjun Arthur Ben Bob Brian Bruno Caleb Carl Carlos
        Charles Colin Connor Dan Daniel David Dennis Derek Diego Dylan Eddie Edward Eli Eric Ethan Felix Fred
        Gary George Greg Harry Hassan Henry Hugo Ian Isaac Ivan Jacob Jake Jamal James Jason Javier Jeff Jerry
        Jim Joe John Jorge Josh Juan Keith Kenji Kevin Kofi Kyle Larry Leo Liam Logan Lucas Luis Luke Malik
        Marco Martin Mateo Matt Michael Mike Nathan Neil Nick Noah Oliver Omar Oscar Owen Pablo Paul Pedro Peter
        Philip Raj Ravi Richard Robert Roger Ryan Samuel Scott Sean Simon Steve Ted Theo Tim Todd Tom Tony Tyler
        Victor Walter William Yusuf Zach""",
}
_CHINESE_LISTS = {
    "female": "小红 小丽 小芳 小兰 小玲 小英 小梅 小燕 小娟 小美 丽丽 芳芳 红红 兰兰 玲玲 笑笑 王芳 李丽",
    "male": "小明 小刚 小强 小军 小亮 小华 小东 小林 小伟 小杰 明明 亮亮 东东 强强 丁丁 淘气 李明 张华 王强",
}
NAMES = {gender: tuple(names.split()) for gender, names in _LISTS.items()}
_LIKE = {name: names for names in map(str.split, (*_LISTS.values(), *_CHINESE_LISTS.values())) for name in names}
_WORD = re.compile(
    "|".join(["[A-Za-z]+", *(f"{name}(?![花旗球帽棒鱼星灯山片])" for name in _LIKE if not name.isascii())])
)


def replace_words(text: str, swaps: dict[str, str]) -> str:
    return _WORD.sub(lambda match: swaps.get(match[0], match[0]), text) if swaps else text


def swap_names(text: str, rng: random.Random) -> str:
    """Each known first name becomes another of the same gender, everywhere."""
    found, lower = _WORD.findall(text), text.lower()
    swaps: dict[str, str] = {}
    for name in dict.fromkeys(found):
        # A "mary" or a "Marys" would be left behind.
        if name in _LIKE and len(
            re.findall(rf"\b{name.lower()}s?\b" if name.isascii() else name, lower)
        ) == found.count(name):
            other = rng.choice(_LIKE[name])
            if other.lower() not in lower and other not in swaps.values():
                swaps[name] = other
    return replace_words(text, swaps)
