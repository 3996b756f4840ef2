"""The routes. No request leaves anything behind, and nothing that a user wrote is logged."""

import json
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi import Response as Reply
from fastapi.exceptions import RequestValidationError

from ...solving.solver import BaseSolver
from ...tutoring.verdict import Verdict
from ..jobs import Job
from . import bodies
from .batching import Batcher, Busy

MAX_BODY = 1_000_000  # bytes
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": bodies.Refusal, "description": description}
    for status, description in {
        400: "The body is not in UTF-8.",
        422: "The body does not fit the schema.",
        503: "The queue is full. Try again after a second.",
    }.items()
}
_REFUSALS[413] = {"description": f"The body is over {MAX_BODY:,} bytes.", "content": {"text/plain": {}}}


def _reply(value: object, status: int = 200, **headers: str) -> Reply:
    """In ASCII, since a text may hold half of a surrogate pair."""
    return Reply(
        json.dumps(value), status, {name.replace("_", "-"): one for name, one in headers.items()}, "application/json"
    )


def _fault(error: RequestValidationError) -> str:
    """A body is tried as one item and as a list. The reading with the fewest faults is the one that was meant."""
    by_reading: dict[str, list[str]] = {}
    for one in error.errors():
        reading, *place = map(str, one["loc"][1:] or ("body",))
        by_reading.setdefault(reading, []).append(f"{'.'.join(place)[:80] or 'body'}: {one['msg']}")
    return "; ".join(min(by_reading.values(), key=len)[:5])


def build_app(solver: BaseSolver) -> FastAPI:
    batcher, release = Batcher(solver), version("mwp-deepsets")
    # The pages of documentation are off, since they load their scripts from another host.
    app = FastAPI(title="mwp-deepsets", version=release, max_body_size=MAX_BODY, docs_url=None, redoc_url=None)

    async def answer(task: str, body: Any, many: str) -> Reply:
        options = body.model_dump()
        items = options.pop(many, None)
        if is_one := items is None:
            items, options = ([options], {}) if task == "check" else ([options.pop("problem")], options)
        records = await batcher.submit(Job(task, items, options))
        return _reply(records[0] if is_one else records)

    @app.post("/solve", response_model=bodies.Solved | list[bodies.Solved], responses=_REFUSALS)
    async def solve(body: bodies.Problem | bodies.Problems) -> Reply:
        """A record for one problem, or a list of them for a list. One that has no answer says why in `error`."""
        return await answer("solve", body, "problems")

    @app.post("/check", response_model=Verdict | list[Verdict], responses=_REFUSALS)
    async def check(body: bodies.Response | bodies.Responses) -> Reply:
        """A verdict on one response, or a list of them for a list. One that cannot be marked says why in `error`."""
        return await answer("check", body, "responses")

    @app.post("/practice", response_model=bodies.Practice | list[bodies.Practice], responses=_REFUSALS)
    async def practice(body: bodies.PracticeProblem | bodies.PracticeProblems) -> Reply:
        """New problems like one, or like each of a list. One that is refused says why in `error`."""
        return await answer("practice", body, "problems")

    @app.get("/health")
    async def health() -> bodies.Health:
        return bodies.Health(status="ok", version=release, languages=list(solver.languages), waiting=batcher.waiting)

    @app.exception_handler(RequestValidationError)
    async def unfit(request: Request, error: RequestValidationError) -> Reply:
        return _reply({"detail": _fault(error)}, 422)

    @app.exception_handler(Busy)
    async def busy(request: Request, error: Busy) -> Reply:
        return _reply({"detail": "the queue is full; try again after a second"}, 503, retry_after="1")

    return app
