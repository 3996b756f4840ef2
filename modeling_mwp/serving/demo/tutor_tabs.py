"""The tabs that mark a pupil's work and make a practice sheet."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr

from ...data.worksheet import write_worksheet
from ...errors import MwpError
from ...solving.solver import BaseSolver
from ...tutoring.marking import TOP_K, mark
from ...tutoring.practice import make_practice
from .controls import html_pane, on_demand
from .rendering import render_error, render_hint
from .tutor_rendering import render_practice, render_verdict

PROBLEMS = {
    "en": (
        "Mia buys 4 boxes of 12 eggs. She gets 15 more from a farm. How many eggs has she?",
        "4 x 12 = 46\n46 + 15 = 61",
    ),
    "zh": ("小明买了4支钢笔，每支8元，付给售货员50元，应找回多少元？", "4×8=36（元）\n50-36=14（元）"),
}
MOST_ON_A_SHEET = 30


def _opening(solver: BaseSolver) -> tuple[str, str]:
    return next((PROBLEMS[code] for code in solver.languages if code in PROBLEMS), ("", ""))


def marking_tab(solver: BaseSolver) -> None:
    def check(problem: str | None, response: str | None, key: str | None) -> str:
        try:
            return render_verdict(
                mark(solver.solve([problem or ""], TOP_K)[0], response or "", (key or "").strip() or None)
            )
        except MwpError as error:
            return render_error(str(error))

    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            problem = gr.Textbox(_opening(solver)[0], label="The problem that was set", lines=3)
            response = gr.Textbox(_opening(solver)[1], label="The pupil's answer or working", lines=4)
            key = gr.Textbox(label="Key", placeholder="Optional", max_lines=1)
            button = gr.Button("Mark", variant="primary")
        with gr.Column(scale=2, min_width=300):
            result = html_pane(render_hint("Press “Mark”."), "verdict")
    button.click(check, [problem, response, key], result, show_progress="minimal", api_visibility="private")


def practice_tab(solver: BaseSolver) -> None:
    def make(problem: str | None, count: float, seed: float | None) -> Iterator[tuple[str, gr.DownloadButton]]:
        try:
            made = make_practice(solver, problem or "", int(count), int(seed or 0))
        except MwpError as error:
            yield render_error(str(error)), gr.DownloadButton(visible=False)
            return
        with TemporaryDirectory() as folder:  # gradio takes its own copy at the yield
            (sheet := Path(folder, "sheet.html")).write_text(write_worksheet(made), encoding="utf-8")
            yield render_practice(made), gr.DownloadButton("Download sheet.html", str(sheet), visible=True)

    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            problem = gr.Textbox(_opening(solver)[0], label="The problem to practise", lines=4)
            count = gr.Slider(1, MOST_ON_A_SHEET, 6, step=1, label="How many")
            seed = gr.Number(0, label="Seed", precision=0)
            button = gr.Button("Make the sheet", variant="primary")
        on_demand(
            button, make, [problem, count, seed], "sheet", lambda *_: "Press “Make the sheet”.", [problem, count, seed]
        )
