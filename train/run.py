"""Train a solver: accelerate launch train/run.py --recipe NAME"""

from pathlib import Path

from modeling_mwp.cli.train import train

if __name__ == "__main__":
    train(obj=Path(__file__).parent)
