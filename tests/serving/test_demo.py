import csv
import json
import os
import runpy
import shutil
import socket
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from tiny import TEXTS, overfit, tiny

from modeling_mwp.algebra.expression import Source
from modeling_mwp.algebra.operators import OPERATORS
from modeling_mwp.checkpoints import save_pretrained
from modeling_mwp.cli.main import mwp
from modeling_mwp.errors import MwpError
from modeling_mwp.loading import load_solver
from modeling_mwp.reading import read_problem
from modeling_mwp.serving.demo.examples import EXAMPLES, examples_in
from modeling_mwp.serving.demo.rendering import render_answers, render_solution
from modeling_mwp.serving.demo.tree import draw_tree
from modeling_mwp.serving.demo.uploads import answer_file
from modeling_mwp.settings import Settings
from modeling_mwp.solving.answers import make_solution
from modeling_mwp.solving.search import Derivation
from modeling_mwp.solving.solution import Solution

PEARS = "Mia is 11 years old. She packs 6 boxes of 9 pears. How many are left if she eats 5?"
# Gradio's HTML component is a JavaScript and a Handlebars template, so their syntax is here too.
MARKUP = '<img src=x onerror="window.ran=true"><script>window.ran=true</script> ${window.ran=true} {{value}} @children'
WITH_MARKUP = f"A shelf holds 18 jars {MARKUP} &amp; 7 are added. How many <i>jars</i> are left?"


def derivation(steps, confidence=0.9):
    """From "q1 * q2, s0 - c1": quantities, steps and constants by their index."""
    kinds = {"q": "quantity", "s": "step", "c": "constant"}
    moves = [
        (op, *(Source(kinds[side[0]], int(side[1:])) for side in (left, right)))
        for left, op, right in map(str.split, steps.split(","))
    ]
    return Derivation(tuple(moves), confidence, confidence)


def solved(text, steps, confidence=0.9, others=()):
    return make_solution(read_problem(text, "asking"), [derivation(steps, confidence), *others], Settings())


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(markup)
        assert not self.open

    def handle_starttag(self, name, attributes):
        self.open.append(({name, *(f".{word}" for word in dict(attributes).get("class", "").split())}, []))
        self.elements.append(self.open[-1])

    def handle_endtag(self, name):
        assert name in self.open.pop()[0]

    def handle_data(self, data):
        for _, pieces in self.open:
            pieces.append(data)

    def texts(self, selector, separator=""):
        return [separator.join(pieces) for names, pieces in self.elements if selector in names]


def shown(solution):
    return Parsed(render_solution(solution))


def test_quantities_and_question_are_marked_in_the_unchanged_text():
    page = shown(solved(PEARS, "q1 * q2, s0 - q3"))
    assert page.texts(".problem") == [PEARS]
    assert page.texts(".used") == ["used", "6", "9", "5"]  # the legend comes first
    assert page.texts(".unused") == ["not used", "11"]
    assert page.texts(".question") == ["question", "How many are left if she eats 5?"]
    assert page.texts(".hue-1", " ") == ["9", "9 9 pears"]  # one colour in the text and in the tree


@pytest.mark.parametrize("text", [*(example.text for example in EXAMPLES), "🍐 6 and\n 9. 6 + 9? 6 + 9?", "6 + 9"])
def test_marking_loses_no_text(text):
    assert shown(solved(text, "q0 + q0")).texts(".problem") == [text]


def test_the_tree_names_each_operand_and_marks_constants():
    page = shown(solved(PEARS, "q1 * q2, s0 / c1"))
    assert page.texts(".box", ": ") == ["6: 6 boxes", "9: 9 pears", "54: step 1", "2", "27: answer"]
    assert page.texts(".constant", ": ") == ["2"]
    assert page.texts(".operator") == ["×", "÷"]


@pytest.mark.parametrize("op", [row.symbol for row in OPERATORS.values() if row.estimate and row.arity == 2])
def test_no_operator_is_drawn_by_its_name_in_the_code(op):
    assert Parsed(draw_tree(solved(PEARS, f"q2 {op} q1"))).texts(".operator")[0] not in set(OPERATORS) - {"+", "^"}


def test_a_result_used_twice_is_drawn_once():
    page = shown(solved(PEARS, "q1 + q2, s0 + s0, s1 + s1"))
    assert len(page.texts(".operator")) == 3
    assert page.texts(".reused", ": ") == ["15: from step 1", "30: from step 2"]


def test_answer_confidence_and_runners_up():
    page = shown(solved(PEARS, "q3 / q1", 0.9999, [derivation("q1 - q2", 0.0001)]))
    assert page.texts(".answer") == ["5/6 (about 0.833333)"]
    assert (page.texts(".percent"), page.texts(".badge")) == (["99%"], [])
    assert page.texts(".runners-up", " ") == ["-3 = 6 − 9 <1%"]


def test_doubt_and_warnings_are_shown():
    page = shown(replace(solved(PEARS, "q1 * q2", 0.4), warnings=["there are two questions"]))
    assert page.texts(".badge") == ["doubtful"]
    assert page.texts(".warning") == ["Warning: there are two questions"]


def test_an_error_takes_the_place_of_the_answer_and_the_tree():
    page = shown(solved(PEARS, "q1 - q1, q2 / s0"))
    assert "divides by zero" in page.texts(".error")[0]
    assert page.texts(".problem") == [PEARS]
    assert not page.texts(".answer") and not page.texts(".tree")


def test_markup_from_a_user_stays_text_everywhere():
    good = replace(solved(WITH_MARKUP, "q0 + q1"), warnings=[MARKUP])
    good = replace(good, quantities=[replace(quantity, phrase=MARKUP) for quantity in good.quantities])
    bad = Solution(MARKUP + "\u202e\ud800", error=MARKUP)
    for markup in (render_solution(good), render_solution(bad), render_answers([good, bad], 2, 1, 0)):
        page = Parsed(markup.encode().decode())
        assert not page.texts("img") and not page.texts("script") and not page.texts("i")
        assert MARKUP in page.texts(".card")[0] and "\u202e" not in markup


def test_examples_are_offered_by_the_language_that_the_reader_finds():
    for language in ("en", "zh"):
        assert {read_problem(example.text, "asking").language for example in examples_in([language])} == {language}


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_pretrained(*overfit(*tiny(), updates=60), folder)
    return folder


def test_a_long_file_is_counted_whole_and_previewed_in_part(checkpoint, tmp_path):
    upload = tmp_path / "class.csv"
    upload.write_text("id,story\n" + f"a,{TEXTS[0]}\n" * 11 + "b,How many are left?\n")
    answers = answer_file(load_solver(checkpoint), upload, "story", "jsonl", tmp_path, print)
    assert (answers.total, answers.failed, len(answers.first)) == (12, 1, 10)
    assert [json.loads(line)["answer"] for line in answers.path.read_text().splitlines()] == [21] * 11 + [None]


def test_the_csv_download_has_the_mark_that_excel_needs(checkpoint, tmp_path):
    (tmp_path / "class.txt").write_text(TEXTS[0])
    answers = answer_file(load_solver(checkpoint), tmp_path / "class.txt", None, "csv", tmp_path, print)
    assert answers.path.read_bytes().startswith(b"\xef\xbb\xbfproblem,answer,")


def test_a_file_that_cannot_be_used_is_called_by_its_own_name(checkpoint, tmp_path):
    upload = tmp_path / "class.csv"
    upload.write_text("id,size\na,3\n")
    with pytest.raises(MwpError, match=r"^class\.csv: ") as raised:
        answer_file(load_solver(checkpoint), upload, None, "csv", tmp_path, print)
    assert "--column" not in str(raised.value)
    assert list(tmp_path.iterdir()) == [upload]


def test_without_gradio_the_command_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    monkeypatch.delitem(sys.modules, "modeling_mwp.serving.demo.page", raising=False)
    result = CliRunner().invoke(mwp, ["demo"])
    assert result.exit_code == 2 and "[demo]" in result.stderr


def test_a_port_that_is_taken_gets_a_message():
    pytest.importorskip("gradio")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(mwp, ["demo", "--port", str(port)])
    assert result.exit_code == 2 and f"port {port} cannot be used" in result.stderr and "--port" in result.stderr


def test_the_space_takes_its_model_from_the_environment(checkpoint, monkeypatch):
    pytest.importorskip("gradio")
    monkeypatch.setenv("MWP_MODEL", str(checkpoint))
    page = runpy.run_path(str(Path(__file__).parents[2] / "hub_card" / "app.py"))["demo"]
    values = [getattr(block, "value", None) for block in page.blocks.values()]
    assert [example for example in EXAMPLES if example.title in values] == examples_in(["en"])
    assert not page.analytics_enabled


@pytest.fixture
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on PATH")
    # Playwright turns off background networking itself. With no name resolved, nothing of the browser's leaves either.
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def served(checkpoint, monkeypatch, tmp_path):
    """The page that `mwp demo` serves. Only its wait for Ctrl+C is left out."""
    pytest.importorskip("gradio")
    pages = []
    monkeypatch.setattr("modeling_mwp.serving.demo.launching.wait", pages.append)
    monkeypatch.setattr(os, "environ", {**os.environ, "GRADIO_TEMP_DIR": str(tmp_path / "gradio")})
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    result = CliRunner().invoke(mwp, ["demo", "--model", str(checkpoint), "--port", str(port)], catch_exceptions=False)
    assert f"http://127.0.0.1:{port}/" in result.stderr
    yield pages[0]
    pages[0].close(verbose=False)


@pytest.mark.filterwarnings("ignore:::gradio.queueing")  # its use of pandas
def test_the_demo_in_a_browser(served, browser, tmp_path):
    assert served.server_name == "127.0.0.1" and not served.share
    page, blocked = browser.new_page(), []
    page.set_default_timeout(90_000)
    page.context.route(
        lambda url: urlsplit(url).hostname != "127.0.0.1",
        lambda route: (blocked.append(route.request.url), route.abort()),
    )
    page.goto(served.local_url)
    result = page.locator("#solution")

    def solve(text, then):
        page.get_by_role("textbox", name="Problem", exact=True).fill(text)
        page.get_by_role("button", name="Solve", exact=True).click()
        result.get_by_text(then).first.wait_for()

    solve(TEXTS[1], then="How many pears remain?")
    assert result.locator(".answer").inner_text() == "49"
    assert result.locator(".leaf small").all_inner_texts() == ["6 boxes", "9 pears", "5"]

    solve(WITH_MARKUP, then="<i>jars</i>")
    assert result.locator(".problem").inner_text() == WITH_MARKUP
    assert result.locator("img, script, i").count() == 0

    solve("How many are left?", then="No answer:")

    page.get_by_role("button", name="Two steps").click()
    result.get_by_text("18 jars").first.wait_for()
    assert result.locator(".answer").inner_text() == "21"

    upload = tmp_path / "class.csv"
    with upload.open("w", newline="") as stream:
        csv.writer(stream).writerows([["id", "problem"], *[["a", TEXTS[0]], ["b", MARKUP], ["c", TEXTS[1]]] * 40])
    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_text("Press “Start”").wait_for()

    def download(name):
        page.get_by_role("button", name="Start").click()
        with page.expect_download() as started:
            page.get_by_text(f"Download {name}").click()
        assert started.value.suggested_filename == name
        return started.value.path().read_text(encoding="utf-8-sig").splitlines()

    rows = list(csv.DictReader(download("class-answers.csv")))
    assert [(row["input.id"], row["answer"]) for row in rows] == [("a", "21"), ("b", ""), ("c", "49")] * 40
    assert MARKUP in page.locator("#answers").inner_text()

    page.get_by_label("JSON Lines").check()
    page.get_by_text("Press “Start”").wait_for()
    assert [json.loads(line)["answer"] for line in download("class-answers.jsonl")] == [21, None, 49] * 40

    assert page.evaluate("window.ran") is None
    assert blocked == []
