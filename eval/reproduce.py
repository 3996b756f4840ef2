"""Run a table of the paper track: python eval/reproduce.py TABLE [--data-dir DIR]"""

from pathlib import Path

from reproduction.command import reproduce

if __name__ == "__main__":
    reproduce(obj=Path(__file__).resolve().parents[1])
