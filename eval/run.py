"""Score a frozen model on a test split and write its result file: python eval/run.py --dataset NAME [--model M]"""

from pathlib import Path

from modeling_mwp.cli.evaluate import evaluate

if __name__ == "__main__":
    evaluate(default_map={"results_dir": Path(__file__).parent / "results"})
