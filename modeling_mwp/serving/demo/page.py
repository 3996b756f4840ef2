"""The page's controls, and what each one does."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr

from ...data.markup import tag
from ...data.output import Format
from ...errors import MwpError
from ...solving.features import LANGUAGE_NAMES
from ...solving.solver import BaseSolver
from .controls import html_pane, on_demand
from .examples import examples_in
from .rendering import render_answers, render_error, render_hint, render_solution
from .tutor_rendering import render_class
from .tutor_tabs import marking_tab, practice_tab
from .uploads import TOP_K, answer_file, mark_file

HOUR = 3600
NO_PROBLEM = "Type a problem, or pick an example."
NO_FILE = "Upload a worksheet as text, or an Excel, CSV, TSV, JSON Lines or JSON file."
READY = "Press “Start”."


def build_page(solver: BaseSolver) -> gr.Blocks:
    languages = " or ".join(LANGUAGE_NAMES[code] for code in solver.languages)
    tagline = f"A math word problem in {languages} goes in. The model picks the steps, and the arithmetic is exact."
    with gr.Blocks(title="mwp-deepsets", analytics_enabled=False, delete_cache=(HOUR, HOUR)) as page:
        html_pane(tag("div.mwp.masthead", tag("h1", "mwp-deepsets"), tag("p", tagline)))
        with gr.Tab("Solve"):
            _problem_tab(solver)
        with gr.Tab("Mark"):
            marking_tab(solver)
        with gr.Tab("Practice"):
            practice_tab(solver)
        with gr.Tab("A file"):
            _file_tab(solver)
    return page


def _problem_tab(solver: BaseSolver) -> None:
    def solve(text: str | None) -> str:
        if not text or text.isspace():
            return render_hint(NO_PROBLEM)
        return render_solution(solver.solve([text], TOP_K)[0])

    def pick(text: str) -> tuple[str, str]:
        return text, solve(text)

    examples = examples_in(solver.languages)
    opening = examples[0].text if examples else ""
    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            problem = gr.Textbox(opening, label="Problem", placeholder=NO_PROBLEM, lines=5, max_lines=14)
            button = gr.Button("Solve", variant="primary")
            html_pane(tag("div.mwp", tag("h2", "Examples")))
            with gr.Row(elem_id="examples"):
                choices = [gr.Button(example.title, size="sm", scale=0, min_width=0) for example in examples]
        with gr.Column(scale=2, min_width=300):
            result = html_pane(solve(opening), "solution")

    gr.on([button.click, problem.submit], solve, problem, result, show_progress="minimal", api_visibility="private")
    for choice, example in zip(choices, examples, strict=True):
        choice.click(
            partial(pick, example.text), None, [problem, result], show_progress="hidden", api_visibility="private"
        )


def _file_tab(solver: BaseSolver) -> None:
    def work_on_file(
        upload: str | None,
        job: str,
        column: str | None,
        form: Format,
        progress: gr.Progress = gr.Progress(),  # noqa: B008  # this default is how gradio is asked for a progress bar
    ) -> Iterator[tuple[str, gr.DownloadButton]]:
        def report(count: int) -> None:
            progress((count, None), unit="problems")

        if upload is None:
            yield render_hint(NO_FILE), gr.DownloadButton(visible=False)
            return
        with TemporaryDirectory() as folder:  # gradio takes its own copy of the answers at the yield
            arguments = solver, Path(upload), (column or "").strip() or None, form, Path(folder), report
            try:
                if job == "mark":
                    path, counts = mark_file(*arguments)
                    summary = render_class(counts.to_dict())
                else:
                    path = (answers := answer_file(*arguments)).path
                    summary = render_answers(answers.first, answers.total, answers.failed, answers.doubtful)
            except MwpError as error:
                yield render_error(str(error)), gr.DownloadButton(visible=False)
            else:
                yield summary, gr.DownloadButton(f"Download {path.name}", str(path), visible=True)

    with gr.Row():
        with gr.Column(scale=1, min_width=300):
            upload = gr.File(label="Problems", height=170)
            job = gr.Radio(
                [("Solve its problems", "solve"), ("Mark its responses", "mark")], value="solve", label="Job"
            )
            column = gr.Textbox(label="Column", placeholder="problem, question or text", max_lines=1)
            form = gr.Radio(
                [("CSV", "csv"), ("Excel", "xlsx"), ("JSON Lines", "jsonl")], value="csv", label="Answers as"
            )
            button = gr.Button("Start", variant="primary")
        inputs = [upload, job, column, form]
        on_demand(button, work_on_file, inputs, "answers", lambda file: READY if file else NO_FILE, [upload, job, form])
