"""What the tabs share."""

from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr

from .rendering import render_hint


def html_pane(markup: str, name: str | None = None) -> gr.HTML:
    return gr.HTML(markup, elem_id=name, apply_default_css=False, js_on_load=None)


def on_demand(
    button: gr.Button,
    work: Callable[..., Any],
    inputs: list[Any],
    name: str,
    hint: Callable[[Any], str],
    watched: Sequence[Any],
) -> None:
    """A column with what `work` yields: a result and its download. `hint` is given the first input.

    A change to a `watched` input takes both away, and cancels the work under way, whose result would be another's.
    """
    with gr.Column(scale=2, min_width=300):
        download = gr.DownloadButton(visible=False, variant="primary")
        result = html_pane(render_hint(hint(None)), name)
    working = button.click(work, inputs, [result, download], show_progress_on=result, api_visibility="private")
    gr.on(
        [control.change for control in watched],
        lambda first: (render_hint(hint(first)), gr.DownloadButton(visible=False)),
        inputs[0],
        [result, download],
        show_progress="hidden",
        api_visibility="private",
        cancels=[working],
    )
