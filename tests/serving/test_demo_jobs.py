"""The tutor's jobs, a phone's width and the dark theme, in a real browser and with the small bundled model."""

import csv
import os
import re
import socket
import threading
from dataclasses import replace

import pytest
from test_demo import browser  # noqa: F401

from modeling_mwp.loading import load_checkpoint

JARS = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"
pytestmark = pytest.mark.filterwarnings("ignore:::gradio.queueing")  # its use of pandas


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The page's address; and two events, by which a solve says that it has begun, and is let go on."""
    pytest.importorskip("gradio")
    from modeling_mwp.serving.demo.launching import launch
    from modeling_mwp.serving.demo.page import build_page

    small, begun, free = load_checkpoint("small"), threading.Event(), threading.Event()

    def generate(*arguments):
        begun.set()
        assert free.wait(90)
        return small.generate(*arguments)

    free.set()
    with pytest.MonkeyPatch.context() as patch, socket.create_server(("127.0.0.1", 0)) as probe:
        patch.setattr(os, "environ", {**os.environ, "GRADIO_TEMP_DIR": str(tmp_path_factory.mktemp("gradio"))})
        port, page = probe.getsockname()[1], build_page(replace(small, generate=generate))
        probe.close()
        yield launch(page, "127.0.0.1", port), begun, free
        page.close(verbose=False)


def opened(browser, address, **options):  # noqa: F811
    page = browser.new_page(**options)
    page.set_default_timeout(60_000)
    page.goto(address)
    page.locator("#solution .answer").wait_for()
    return page


def table(folder, name, *rows):
    with (folder / name).open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return folder / name


def test_each_job(served, browser, tmp_path):  # noqa: F811
    address, begun, free = served
    page = opened(browser, address)
    page.get_by_text("Explanation").click()
    page.get_by_text("So the answer is 49 pears.").wait_for()

    page.get_by_role("tab", name="Mark").click()
    page.get_by_label("The pupil's answer or working").fill("<b>eggs</b>\n4 x 12 = 46\n46 + 15 = 61")
    page.get_by_label("Key").fill("63")
    page.get_by_role("button", name="Mark", exact=True).click()
    assert page.locator("#verdict .faulty").inner_text() == "4 x 12 = 46 slip"
    assert page.locator("#verdict li").first.inner_text() == "<b>eggs</b>"

    page.get_by_role("tab", name="Practice").click()
    page.get_by_role("button", name="Make the sheet").click()
    with page.expect_download() as started:
        page.get_by_text("Download sheet.html").click()
    assert (
        started.value.path().read_text(encoding="utf-8").count("boxes of")
        == 6
        == page.locator("#sheet tbody tr").count()
    )

    def upload(path):
        if page.get_by_label("Clear").is_visible():
            page.get_by_label("Clear").click()
            page.get_by_text("Upload a worksheet").wait_for()
        page.locator("input[type=file]").set_input_files(path)
        page.get_by_text("Press “Start”").wait_for()

    page.get_by_role("tab", name="A file").click()
    upload(table(tmp_path, "old.csv", ["problem"], [JARS]))
    begun.clear(), free.clear()
    page.get_by_role("button", name="Start").click()
    while not begun.is_set():
        page.wait_for_timeout(50)
    rows = ["problem", "response"], ["A jug holds 1.500 l.\nHow much do 4 jugs hold?", "6"], ["", "7"]
    upload(table(tmp_path, "new.csv", *rows))
    free.set()
    page.wait_for_timeout(1500)
    assert "Press “Start”" in page.locator("#answers").inner_text()

    page.get_by_role("button", name="Start").click()
    page.get_by_text("Download new-answers.csv").wait_for()
    assert re.search(
        r'Warning: "1.500" was read as 1.5.*row 3 \(line 4\)', page.locator("#answers").inner_text(), re.DOTALL
    )

    page.get_by_label("Mark its responses").check()
    page.get_by_text("Press “Start”").wait_for()
    page.get_by_role("button", name="Start").click()
    page.get_by_text("Download new-marked.csv").wait_for()
    assert page.locator("#answers tbody tr").count() == 2


BROKEN_NUMBERS = """root => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) for (const found of walker.currentNode.data.matchAll(/\\d[\\d,.]*\\d/g)) {
        const range = new Range();
        range.setStart(walker.currentNode, found.index);
        range.setEnd(walker.currentNode, found.index + found[0].length);
        if (range.getClientRects().length > 1) broken.push(found[0]);
    }
    return broken;
}"""
CUT_OFF = """root => [root, ...root.querySelectorAll('*')]
    .filter(one => one.clientWidth && one.scrollWidth > one.clientWidth + 1).length"""


def luminance(colour):
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05


def test_a_dark_phone_shows_whole_numbers_every_step_and_legible_tabs(served, browser, tmp_path):  # noqa: F811
    page = opened(browser, served[0], viewport={"width": 390, "height": 800}, color_scheme="dark")
    text = "1234567 + 2345678 × 3456789 - 4567890 ÷ 5 + 6789012"
    page.get_by_role("textbox", name="Problem", exact=True).fill(text)
    page.get_by_role("button", name="Solve", exact=True).click()
    result = page.locator("#solution")
    result.locator(".lines").get_by_text("6789012").first.wait_for()
    assert (result.evaluate(BROKEN_NUMBERS), result.evaluate(CUT_OFF)) == ([], 0)

    background = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    colours = page.get_by_role("tab").evaluate_all("tabs => tabs.map(tab => getComputedStyle(tab).color)")
    assert min(luminance(colour) / luminance(background) for colour in colours) >= 4.5

    page.get_by_role("tab", name="A file").click()
    page.locator("input[type=file]").set_input_files(table(tmp_path, "sums.csv", ["problem"], ["1234567 × 89"]))
    page.get_by_text("Press “Start”").wait_for()
    page.get_by_role("button", name="Start").click()
    page.get_by_text("109876463").wait_for()
    assert page.locator("#answers").evaluate(BROKEN_NUMBERS) == []
