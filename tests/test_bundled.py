"""The checkpoint that ships, and the figures that are published for it."""

import json
import re
import runpy
from pathlib import Path
from statistics import fmean

import pytest
from transformers import AutoModel, AutoProcessor, pipeline

from modeling_mwp import solve
from modeling_mwp.reading.language import detect_language
from modeling_mwp.solving.locating import BUNDLED, BUNDLED_MODELS

ROOT = Path(__file__).parent.parent
PROBLEMS = {
    "A shelf holds 18 jars. 7 are added and 4 break. How many are left?": 21,
    "A pond had 9 ducks and now has 23. How many arrived?": 14,
    "Priya is 9 years old. She packs 6 boxes with 8 pears in each. How many pears does she pack?": 48,
    "The parcels weigh 41, 17, 63, 28, 95, 34, 72, 19, 86, 57, 23 and 48 kg. What is their total weight?": 583,
    "Omar's 12 marks were 45, 67, 88, 23, 56, 31, 44, 52, 61, 77, 19 and 97. What is his average mark?": 55,
    "Find the mean of 45, 67, 88, 23, 56, 31, 44, 52, 61, 77, 19 and 97.": 55,
    "Priya's quiz scores were 45, 67, 88 and 90. What is her average score?": 72.5,
    "How many minutes are in 3 hours?": 180,
    "小明买了4支钢笔，每支8元，付给售货员50元，应找回多少元？": 18,
    "一条路长600米，已经修了全长的2/5，还剩多少米没有修？": 360,
}
CURRICULUM = {
    "Lena has 12 shells and finds 4. How many shells has she now?": "16 shells",
    "A plank is 4 feet long. Ida saws off 7 inches. How many inches remain?": "41 inches",
    "A match starts at 11:20 a.m. and lasts 95 minutes. When does it end?": "12:55 p.m.",
    "A farm has ducks and goats, with 20 heads and 56 legs. How many goats are there?": "8 goats",
    "Nia ran 12 laps and Omar ran 15. Who ran more laps?": "Omar",
    "Three friends share a $10 bill equally. How much does each pay, to the nearest cent?": "$3.33",
    "Find the median of 31, 8, 19, 4 and 26.": "19",
    "A choir has 10 tenors and 25 altos. What is the ratio of tenors to altos?": "2:5",
    "The sum of two numbers is 52 and their difference is 8. Find both numbers.": "30 and 22",
    "小明买了4支钢笔，每支8元，付给售货员50元，应找回多少元？": "18元",
}


@pytest.mark.parametrize("model", [None, "small"])
@pytest.mark.parametrize("reference", [False, True])
def test_its_answers_have_their_form(model, reference):
    assert [one.display for one in solve(CURRICULUM.keys(), model, reference=reference)] == [*CURRICULUM.values()]


def test_each_language_gets_its_most_accurate_model_in_solve_and_the_pipeline():
    english, *_, chinese = PROBLEMS
    expected = [solve(english, "large-en").to_dict(), solve(chinese, "large-zh").to_dict()]
    default = pipeline("math-word-problem")
    assert [one.to_dict() for one in solve([english, chinese])] == default([english, chinese]) == expected
    assert default(english, model="small") == solve(english, "small").to_dict() != expected[0]
    assert pipeline("math-word-problem", model=str(BUNDLED))(english) != expected[0]

    default.model.decoder.answerable.bias.data -= 100
    assert default(english)["error"]  # so a changed model is the one that answers


def test_the_weights_fit_a_git_host_and_their_budget():
    sizes = [path.stat().st_size for folder in BUNDLED_MODELS.values() for path in folder.glob("*.safetensors")]
    assert max(sizes) < 95e6 and sum(sizes) <= 240e6


@pytest.mark.parametrize("model", BUNDLED_MODELS)
def test_it_takes_a_list_of_64_numbers(model):
    numbers = [(7 * index) % 97 + 3 for index in range(64)]
    texts = ["The scores are {}. What is their total?", "The scores are {}. What is the range of the scores?"]
    if model == "large-zh":
        texts = ["同学们的成绩分别是{}。总分是多少？", "同学们的成绩分别是{}。这组数据的极差是多少？"]
    total, spread = solve([text.format(", ".join(map(str, numbers))) for text in texts], model)
    assert (total.answer, spread.answer) == (sum(numbers), max(numbers) - min(numbers))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Mia has 14 stickers and gives some to Raj. How many stickers has she left?", "lacks a fact"),
        ("A shelf holds 18 jars. 7 are added and 4 break.", "no question"),
        ("Draw a rectangle that is 6 cm long and 4 cm wide.", "no calculation"),
    ],
)
def test_it_says_why_a_text_has_no_answer(text, cause):
    assert cause in solve(text, "small").error
    assert solve(text).error


@pytest.mark.parametrize("model", [None, "small"])
@pytest.mark.parametrize("reference", [False, True])
def test_it_solves_with_no_download(model, reference):
    assert [solution.answer for solution in solve(PROBLEMS.keys(), model, reference=reference)] == list(
        PROBLEMS.values()
    )


@pytest.mark.parametrize("folder", BUNDLED_MODELS.values(), ids=BUNDLED_MODELS)
def test_the_auto_classes_load_it_with_no_flag(folder):
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    known = {text: answer for text, answer in PROBLEMS.items() if detect_language(text) in processor.languages}
    batch = processor(list(known), return_tensors="pt")
    assert [one.answer for one in processor.decode(model.generate(**batch), batch)] == list(known.values())
    assert model.config.units and processor.question == "asking"  # as a text is read before its model is chosen


@pytest.mark.parametrize(
    "text",
    [
        "The meeting moved to 14 Elm Road and 3 of us will be late, sorry.",
        "A ship carries 26 sheep and 10 goats. How old is the captain?",
        "Juan tiene 5 manzanas y compra 3 más. ¿Cuántas tiene?",
    ],
)
def test_it_doubts_or_refuses_what_it_cannot_answer(text):
    solution = solve(text)
    assert solution.doubtful or solution.error


def test_the_readme_shows_its_real_output():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    problem, shown = re.search(r'mwp solve "(.*?)"\n```\s+```text\n(.*?)\nConfidence', readme, re.DOTALL).groups()
    assert str(solve(problem)).startswith(shown)


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_the_docs_give_the_accuracy_in_its_result_files(name):
    training = json.loads((BUNDLED_MODELS[name] / "training.json").read_text())
    paths = list(ROOT.glob(f"eval/results/*/{training['recipe']}-seed{training['seed']}.json"))
    assert {"svamp", "math23k"} & {path.parent.name for path in paths}
    rows = (ROOT / "docs/evaluation.md").read_text(encoding="utf-8").lower().splitlines()
    for result in (json.loads(path.read_text()) for path in paths):
        assert result["validation_accuracy"] == training["validation_accuracy"]
        figures = f"| `{name}` | {len(result['correct']):,} | {fmean(result['correct']):.1%} |"
        assert any(row.startswith(f"| {result['dataset']}") and figures in row for row in rows)


def test_the_docs_give_the_table_of_the_decoder_trials():
    table = runpy.run_path(str(ROOT / "eval/trials.py"))["table"]()
    assert table.count("\n") == 6
    assert table in (ROOT / "docs/evaluation.md").read_text(encoding="utf-8")
