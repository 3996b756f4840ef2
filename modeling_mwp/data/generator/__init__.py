"""A seeded generator of English training problems: several questions on one story, and numbers that do not matter.

A scene (`timeline`, `tally`, `topics`) fills a `World` with quantities and the arithmetic that links them. The world
then hides some of what was given and tells a consequence instead, and works out how everything untold follows from what
is told. `narration` puts that into words from the tables in `words/`.
"""

from .problems import generate_problems

__all__ = ["generate_problems"]
