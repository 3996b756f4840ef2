"""The bodies of requests and replies, from which the OpenAPI description is made."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ...limits import MAX_CHARACTERS, MAX_TOP_K
from ...solving.solution import Solution

MAX_ITEMS = 256
MAX_PRACTICE_ITEMS, MAX_PRACTICE_COUNT = 10, 50


def _whole(value: Any) -> Any:
    """To JSON Schema, 3.0 is an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Whole = BeforeValidator(_whole)
Key = Annotated[str, Field(max_length=MAX_CHARACTERS)] | float | int


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Solving(_Body):
    top_k: Annotated[int, Field(ge=1, le=MAX_TOP_K), Whole] = 1
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0.0
    explain: Annotated[bool, Field(description="Add `explanation` and `hints` to each record.")] = False


class Problem(_Solving):
    problem: str


class Problems(_Solving):
    problems: Annotated[list[str], Field(max_length=MAX_ITEMS)]


class Response(_Body):
    problem: str
    response: str
    key: Key | list[Key] | None = None


class Responses(_Body):
    responses: Annotated[list[Response], Field(max_length=MAX_ITEMS)]


class _Practising(_Body):
    count: Annotated[int, Field(ge=1, le=MAX_PRACTICE_COUNT), Whole] = 10
    seed: Annotated[int, Whole] = 0


class PracticeProblem(_Practising):
    problem: str


class PracticeProblems(_Practising):
    problems: Annotated[list[str], Field(max_length=MAX_PRACTICE_ITEMS)]


@dataclass(frozen=True)
class Solved(Solution):
    explanation: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)  # type: ignore[assignment]  # a method of the solution itself


class Practice(BaseModel):
    problem: str
    practice: list[Solution]
    error: str | None


class Health(BaseModel):
    status: str
    version: str
    languages: list[str]
    waiting: int


class Refusal(BaseModel):
    detail: str
