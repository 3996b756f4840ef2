"""Search for the likeliest answers. Equivalent ways of working are merged, and their probabilities add up."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, Protocol

from ..algebra.canonical import of_constant, of_quantity, of_step
from ..algebra.expression import UNKNOWNS, Number, Operation, Source, constant_value, evaluate
from ..algebra.operators import OPERATORS
from ..errors import MwpError, ProblemError
from ..forms import MODIFIERS, REASONS, STYLES, Form, Span
from ..limits import MAX_TOP_K
from ..settings import QUANTITY_KINDS, Settings
from .programs import Chosen, build_program, constant

WORTH_FOLLOWING = 0.02  # an unfinished path's least probability
NEAR_THE_BEST = 0.15  # or, where the model is lost, its least share of the best path's
WORTH_WORKING = 1e-3  # that share for a finished path that has to be worked out to know its answer

Move = tuple[int, ...]  # the operator and its operands, as the decoder numbers them


class Proposal(NamedTuple):
    """A next step, as a row of numbers that a runtime gives."""

    chance: float
    op: float
    left: float
    right: float
    stops: float
    value: float
    stop_score: float


class Runtime(Protocol):
    """The network's three stages, on PyTorch or as exported graphs. Only they look inside a state's arrays."""

    def start(self, **inputs: Any) -> Sequence[Any]:
        """The chance of an answer, the form's classes and spans, and the state, each with a row for each problem."""

    def propose(self, *state: Any) -> Sequence[Any]:
        """Each row's proposals, best first, their vectors, and the members of those that are on a list."""

    def advance(self, choices: Any, proposals: Any, vectors: Any, members: Any, *state: Any) -> Sequence[Any]:
        """The next state, with a row for each choice of a row and one of its proposals."""


@dataclass(frozen=True)
class Derivation:
    """One answer: steps `(op, *operands)` of which the last gives it."""

    steps: tuple[Chosen, ...]
    probability: float  # the model's own, summed over all the ways found to this answer
    confidence: float  # the probability after calibration
    form: Form | None = None
    chances: tuple[float, ...] = ()  # of each step, given those before it


Found = list[list[Derivation]]  # the answers to each problem of a batch


class Path(NamedTuple):
    problem: int
    moves: tuple[Move, ...]
    probability: float
    row: int = 0  # of the state that its last move was chosen in
    rank: int = 0  # of its last move, among that row's proposals
    value: float = math.nan
    backward: bool = False  # whether an earlier step's result was negative
    fingerprints: tuple[int, ...] = ()  # of the operands; for unfinished paths only
    chances: tuple[float, ...] = ()  # of its moves


def calibrate(probability: float, calibration: list[float]) -> float:
    """Platt scaling: a straight line on the log-odds."""
    slope, shift = calibration
    return 0.5 + 0.5 * math.tanh((slope * log_odds(probability) + shift) / 2)


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(probability / (1 - probability))


def check_top_k(top_k: int) -> None:
    if not isinstance(top_k, int) or not 1 <= top_k <= MAX_TOP_K:
        raise MwpError(f"top_k is {top_k!r}; expected a whole number from 1 to {MAX_TOP_K}")


@cache
def _first_fingerprints(constants: tuple[str, ...], quantities: int) -> tuple[int, ...]:
    return (*(of_constant(constant_value(text)) for text in constants), *map(of_quantity, range(quantities)))


class Operands:
    """A batch's operands, as the decoder numbers them."""

    def __init__(self, settings: Settings, batch: Mapping[str, Any]) -> None:
        self.settings, self.batch = settings, batch
        self.first_result = len(settings.constants) + batch["quantity_positions"].shape[1]
        self.unknowns = {index for index, name in enumerate(settings.constants) if name in UNKNOWNS}
        self.estimated = [OPERATORS[symbol].estimate is not None for symbol in settings.operators]
        self.clocks = [
            {Source("quantity", index): False for index, kind in enumerate(kinds) if QUANTITY_KINDS[kind] == "clock"}
            for kinds in batch["quantity_kinds"].tolist()
        ]

    def _source(self, operand: int) -> Source:
        if operand < (constants := len(self.settings.constants)):
            return Source("constant", operand)
        if operand < self.first_result:
            return Source("quantity", operand - constants)
        return Source("step", operand - self.first_result)

    def steps(self, moves: Sequence[Move]) -> tuple[Chosen, ...]:
        return tuple((self.settings.operators[op], *map(self._source, operands)) for op, *operands in moves)

    def is_estimated(self, path: Path) -> bool:
        """Whether the network's own value for the path is its answer."""
        plain = all(self.estimated[op] and self.unknowns.isdisjoint(operands) for op, *operands in path.moves)
        return plain and not self.clocks[path.problem]

    def answer(self, path: Path) -> Hashable:
        """What is equal for paths with the same answer. None for one whose steps give none."""
        if self.is_estimated(path):
            return _key(path.value)
        values = self.batch["quantity_values"][path.problem].tolist()

        def leaf(source: Source) -> Number:
            if source.kind == "constant":
                return constant(self.settings.constants, source)
            return Number(Fraction(values[source.index]).limit_denominator(10**9), source)

        try:
            answer = build_program(self.steps(path.moves), leaf, self.clocks[path.problem]).answer
            if isinstance(answer, Operation) and (gives := OPERATORS[answer.op].gives) != "number":
                parts = answer.operands if gives == "numbers" else [answer]
                return gives, *sorted(_key(float(evaluate(part))) for part in parts)
            return _key(float(evaluate(answer)))
        except ProblemError:
            return None


def _key(value: float) -> str:
    return f"{value + 0.0:.12g}"


class _Stepper:
    def __init__(self, runtime: Runtime, operands: Operands, state: Sequence[Any]) -> None:
        self.runtime, self.operands, self.settings, self.state = runtime, operands, operands.settings, state
        self.arities = [OPERATORS[symbol].arity for symbol in self.settings.operators]

    def _move(self, step: Proposal, row: int, rank: int) -> Move:
        if arity := self.arities[op := int(step.op)]:
            return (op, int(step.left), int(step.right))[: 1 + arity]
        return op, *(index for index, member in enumerate(self.proposed[2][row, rank].tolist()) if member)

    def proposals(self, paths: list[Path], count: int | None, share: float = 0.0) -> Iterator[tuple[Path, Proposal]]:
        """Each path with each of its best next steps. One that goes on needs a `share` of the best one's chance."""
        self.proposed = self.runtime.propose(*self.state)
        for row, (path, proposals) in enumerate(zip(paths, self.proposed[0][:, :count].tolist(), strict=True)):
            backward = path.backward or path.value < 0
            for rank, step in enumerate(map(Proposal._make, proposals)):
                probability = path.probability * step.chance
                if probability > 0 and (step.stops or step.chance >= share * proposals[0][0]):
                    moves = (*path.moves, self._move(step, row, rank))
                    past = backward, path.fingerprints, (*path.chances, step.chance)
                    yield Path(path.problem, moves, probability, row, rank, step.value, *past), step

    def advance(self, paths: list[Path]) -> None:
        self.state = self.runtime.advance([(path.row, path.rank) for path in paths], *self.proposed, *self.state)


def _merge(paths: dict[Hashable, Path], key: Hashable, path: Path) -> None:
    """Adds `path` to its equivalent. The likelier stands for both, with a preference for staying above zero."""
    if (twin := paths.get(key)) is not None:
        shown = max(twin, path, key=lambda one: one.probability * (WORTH_FOLLOWING if one.backward else 1))
        path = shown._replace(probability=twin.probability + path.probability)
    paths[key] = path


def _follow(paths: list[Path], operators: list[str], floor: float, beam_size: int) -> list[Path]:
    """The best unfinished paths. Two are equivalent when the results that they have yet to use are."""
    merged: dict[Hashable, Path] = {}
    for path in paths:
        if path.probability < floor:
            break
        op, *operands = path.moves[-1]
        prints = (*path.fingerprints, of_step(operators[op], *(path.fingerprints[one] for one in operands)))
        used = {operand for move in path.moves for operand in move[1:]}
        unused = (prints[index] for index in range(len(prints) - len(path.moves), len(prints)) if index not in used)
        _merge(merged, tuple(sorted(unused)), path._replace(fingerprints=prints))
    return _best_first(list(merged.values()))[:beam_size]


def _best_first(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: -path.probability)


def _first_stop(stepper: _Stepper, paths: list[Path], beam_size: int) -> dict[int, list[Path]]:
    """Beam search; with a beam of one, the best step each time until it is a "stop"."""
    finished: dict[int, dict[Hashable, Path]] = defaultdict(dict)
    for _ in range(stepper.settings.max_steps):
        going_on: dict[int, list[Path]] = defaultdict(list)
        likeliest: dict[int, float] = {}
        proposals = stepper.proposals(paths, None if beam_size > 1 else 1, WORTH_FOLLOWING)
        for path, step in sorted(proposals, key=lambda proposal: -proposal[0].probability):
            likeliest.setdefault(path.problem, path.probability)
            if not step.stops:
                going_on[path.problem].append(path)
                continue
            is_near = path.probability >= WORTH_WORKING * likeliest[path.problem]
            if (is_near or stepper.operands.is_estimated(path)) and (answer := stepper.operands.answer(path)):
                _merge(finished[path.problem], answer, path)
        paths = []
        for problem, options in going_on.items():
            best = max(path.probability for path in [options[0], *finished[problem].values()])
            paths += _follow(options, stepper.settings.operators, min(WORTH_FOLLOWING, NEAR_THE_BEST * best), beam_size)
        if not paths:
            break
        stepper.advance(paths)
    for path in paths:  # at the step limit: where the model would rather go on, any answer is a partial one
        if all(path.probability > done.probability for done in finished[path.problem].values()):
            finished[path.problem].clear()
    return {problem: _best_first(list(answers.values())) for problem, answers in finished.items()}


def _best_stop(stepper: _Stepper, paths: list[Path], beam_size: int) -> dict[int, list[Path]]:
    """The paper's rule: take the best step `max_steps` times, and rank the results by their stop scores."""
    taken: list[tuple[float, Path]] = []
    for _ in range(stepper.settings.max_steps):
        proposals = list(stepper.proposals(paths, 1))
        taken += [(step.stop_score, path) for path, step in proposals]
        if not (paths := [path for path, _ in proposals]):
            break
        stepper.advance(paths)
    ranked: dict[int, dict[float, Path]] = defaultdict(dict)
    for _, path in sorted(taken, key=lambda item: -item[0]):
        ranked[path.problem].setdefault(path.value, path)
    return {problem: list(answers.values()) for problem, answers in ranked.items()}


def search(
    runtime: Runtime, settings: Settings, batch: Mapping[str, Any], top_k: int = 1, beam_size: int | None = None
) -> Found:
    """For each problem up to `top_k` different answers, best first; none if it has no quantity or never stops."""
    check_top_k(top_k)
    chances, classes, spans, *state = runtime.start(**batch)
    answerable, positions, operands = chances.tolist(), batch["quantity_positions"].tolist(), Operands(settings, batch)
    prints = _first_fingerprints(tuple(settings.constants), len(positions[0]))
    paths = [Path(problem, (), float(row[0] >= 0), fingerprints=prints) for problem, row in enumerate(positions)]
    rule = _first_stop if settings.stopping == "first_stop" else _best_stop
    found = rule(_Stepper(runtime, operands, state), paths, beam_size or settings.beam_for(top_k))

    def derivations(problem: int) -> Iterator[Derivation]:
        form = _form(answerable[problem], classes[problem], spans[problem]) if settings.answer_form else None
        room = 1.0  # calibration is per answer, so this keeps the answers' confidences from adding up to over one
        for path in found.get(problem, [])[:top_k]:
            probability = min(path.probability, 1.0) * answerable[problem]
            confidence = min(calibrate(probability, settings.calibration), room)
            room -= confidence
            yield Derivation(operands.steps(path.moves), probability, confidence, form, path.chances)

    return [list(derivations(problem)) for problem in range(len(answerable))]


def _form(answerable: float, classes: Any, spans: Any) -> Form:
    style, reason, modifier = classes.tolist()
    unit, *names = (Span(int(start), int(length), chance) for start, length, chance in spans.tolist())
    return Form(answerable, STYLES[style], list(REASONS)[reason], MODIFIERS[modifier], unit, names)
