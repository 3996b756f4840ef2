"""The handler that Hugging Face Inference Endpoints runs. It needs neither torch nor transformers."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

PARAMETERS = ("top_k", "min_confidence", "column")


class EndpointHandler:
    def __init__(self, path: str = "") -> None:
        folder = Path(path).resolve()
        sys.modules["mwp_endpoint"] = package = ModuleType("mwp_endpoint")  # the code that lies beside the weights
        package.__path__ = [str(folder)]
        self.solver = import_module("mwp_endpoint.loading").load_solver(folder)

    def __call__(self, data: dict[str, Any]) -> list[dict[str, Any]]:
        """Answers `{"inputs": a problem or a list of them, "parameters": {...}}` with a list of records.

        A bad problem gets a record with an `error`, and the others their answers. A bad request raises `ValueError`.
        """
        if not isinstance(data, dict) or "inputs" not in data:
            raise ValueError('the request needs "inputs": a problem or a list of problems')
        parameters = {} if data.get("parameters") is None else data["parameters"]
        if not isinstance(parameters, dict) or not set(parameters) <= set(PARAMETERS):
            raise ValueError(f'"parameters" must be an object with some of: {", ".join(PARAMETERS)}')
        inputs = data["inputs"]
        return self.solver.records(inputs if isinstance(inputs, list) else [inputs], **parameters)
