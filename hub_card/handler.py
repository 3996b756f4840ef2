"""The handler that Hugging Face Inference Endpoints runs. It needs neither torch nor transformers."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any


class EndpointHandler:
    def __init__(self, path: str = "") -> None:
        folder = Path(path).resolve()
        sys.modules["mwp_endpoint"] = package = ModuleType("mwp_endpoint")  # the code that lies beside the weights
        package.__path__ = [str(folder)]
        self.solver = import_module("mwp_endpoint.loading").load_solver(folder)
        self.jobs = import_module("mwp_endpoint.serving_jobs")

    def __call__(self, data: dict[str, Any]) -> list[dict[str, Any]]:
        """Answers `{"inputs": an item or a list of them, "parameters": {...}}` with a list of records.

        A bad item gets a record with an `error`, and the others their answers. A bad request raises `ValueError`.
        """
        if not isinstance(data, dict) or "inputs" not in data:
            raise ValueError('the request needs "inputs": a problem or a list of problems')
        inputs, parameters = data["inputs"], {} if data.get("parameters") is None else data["parameters"]
        if not isinstance(parameters, dict):
            raise ValueError('"parameters" must be an object')
        options = {name: value for name, value in parameters.items() if name != "task"}
        job = self.jobs.Job(parameters.get("task", "solve"), inputs if isinstance(inputs, list) else [inputs], options)
        return self.jobs.run(self.solver, [job])[0]
