"""The solution that a model would give if it chose just what a problem's labels teach."""

from ..forms import IMPLIED_UNITS, MODIFIERS, REASONS, STYLES, Form, Span
from .answers import make_solution
from .features import Featurizer
from .labelling.forms import FormLabel
from .search import Derivation, Operands
from .solution import Solution


def _form(label: FormLabel, quantities: int) -> Form:
    spans = {pointer: Span(start, length, 1.0) for pointer, start, length in label.spans}
    unit = spans.get(0) or Span(max(label.implied, 0) - len(IMPLIED_UNITS), 1, 1.0)
    names = [spans.get(1 + index, Span(0, 1, 0.0)) for index in range(quantities)]
    return Form(1.0, STYLES[max(label.style, 0)], next(iter(REASONS)), MODIFIERS[max(label.modifier, 0)], unit, names)


def replay(featurizer: Featurizer, text: str, equation: str, display: str | None = None) -> Solution:
    """Raises `ProblemError` where the problem cannot be labelled."""
    problem = featurizer.read(text)
    features, moves = featurizer.features(problem), [step[0] for step in featurizer.labels(problem, equation)[0]]
    steps = Operands(featurizer.settings, featurizer.collate([features])).steps(moves)
    form = _form(featurizer.form(problem, equation, display), len(features.values)) if display else None
    return make_solution(problem, [Derivation(steps, 1.0, 1.0, form)], featurizer.settings, spans=features.spans)
