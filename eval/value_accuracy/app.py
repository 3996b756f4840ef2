"""The page of the metric's Space."""

from pathlib import Path

import evaluate
import gradio


def score(predictions: str, references: str) -> dict[str, float]:
    metric = evaluate.load(str(Path(__file__).with_name("value_accuracy.py")))
    try:
        return metric.compute(predictions=predictions.splitlines(), references=references.splitlines())
    except ValueError as error:
        raise gradio.Error(str(error)) from None


page = gradio.Interface(
    score,
    [gradio.Textbox(label=f"{name}, one a line", lines=6) for name in ("Predictions", "References")],
    gradio.JSON(label="Result"),
    title="Value accuracy",
    examples=[["21\n7/2\n15%\nno answer", "21\n3.5\n0.15\n8"]],
    cache_examples=False,
    flagging_mode="never",
    analytics_enabled=False,
)

if __name__ == "__main__":
    page.launch()
