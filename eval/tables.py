"""Rewrite the tables and the plot of docs/reproduction.md: python eval/tables.py [--check]"""

from pathlib import Path

from reproduction.command import tables

if __name__ == "__main__":
    tables(obj=Path(__file__).resolve().parents[1])
