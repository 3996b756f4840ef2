"""The pipeline that the installed package registers. Unlike its base class, it does not travel with a checkpoint."""

from dataclasses import replace
from typing import Any

from .checkpoints import load_pretrained
from .loading import load_checkpoint
from .pipeline import BATCH_SIZE, MwpPipeline
from .solving.locating import DEFAULT_NAME, best_for
from .solving.routing import SolverByLanguage
from .solving.solver import BaseSolver, Solver


class BundledPipeline(MwpPipeline):
    """Made with no model, it holds the small one, and answers with the most accurate for each text's language.

    Once the model that it holds has been changed, it answers with that.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._as_loaded = self._last_values() if self.model.name_or_path == DEFAULT_NAME else None
        self._others: dict[object, MwpPipeline] = {}

    def _last_values(self) -> list[list[float]]:
        return [weight.detach().flatten()[-8:].tolist() for weight in self.model.parameters()]

    def _sanitize_parameters(self, model: str | None = None, **options: Any) -> Any:  # type: ignore[override]
        first, forward, last = super()._sanitize_parameters(**options)
        return first, forward | ({} if model is None else {"model": model}), last

    def _named(self, model: Any, size: int) -> Solver:
        if self._is_plain():
            return replace(load_checkpoint(model, reference=self.reference), batch_rows=size)
        if model not in self._others:
            loaded, processor = load_pretrained(model)
            self._others[model] = MwpPipeline(loaded.to(self.model.dtype), processor=processor, device=self.device)
        return self._others[model]._solver_of(size)

    def _forward(self, items: list[Any], size: int = BATCH_SIZE, model: str | None = None, **options: Any) -> Any:  # type: ignore[override]
        solver: BaseSolver
        if model is not None:
            solver = self._named(model, size)
        elif self._as_loaded is not None and self._as_loaded == self._last_values():
            solver = SolverByLanguage(lambda language: self._named(best_for(language), size))
        else:
            solver = self._solver_of(size)
        return solver.records(items, **options)
