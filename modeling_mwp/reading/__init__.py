"""What is written: numbers, mathematics, questions and instructions. Needs only the standard library."""

from .reader import read_parts, read_problem

__all__ = ["read_parts", "read_problem"]
