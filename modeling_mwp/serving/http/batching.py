"""The queue between the requests and the solver. What arrives while it works is done together, next."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from ...solving.solver import BaseSolver
from ..jobs import Job, Record, run

MAX_WAITING = 2_048  # solves
BATCH = 256  # no job joins a batch that has this many


class Busy(Exception):
    """The queue is full."""


class Batcher:
    def __init__(self, solver: BaseSolver) -> None:
        self.solver, self.waiting = solver, 0
        self._queue: deque[tuple[Job, asyncio.Future[list[Record]]]] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, job: Job) -> list[Record]:
        if self.waiting + job.cost > MAX_WAITING:
            raise Busy
        self.waiting += job.cost
        self._queue.append((job, future := asyncio.get_running_loop().create_future()))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await future

    def _outcomes(self, jobs: list[Job]) -> list[list[Record] | Exception]:
        """If a batch fails, each job is tried alone, so that nobody gets another's error."""
        try:
            return [*run(self.solver, jobs)]
        except Exception as error:
            return [error] if len(jobs) == 1 else [self._outcomes([job])[0] for job in jobs]

    async def _work(self) -> None:
        while self._queue:
            batch, cost = [], 0
            while self._queue and cost < BATCH:
                batch.append(self._queue.popleft())
                cost += batch[-1][0].cost
            jobs = [job for job, _ in batch]
            outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, self._outcomes, jobs)
            self.waiting -= cost
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if not future.cancelled():
                    future.set_exception(outcome) if isinstance(outcome, Exception) else future.set_result(outcome)
