"""A checkpoint's exported graphs, and running them on ONNX Runtime with neither PyTorch nor transformers."""

import ctypes
import json
import os
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from ..errors import MwpError
from ..settings import Settings
from ..telemetry import onnx_runtime
from .locating import GRAPHS_NAME
from .weights import Rounded, Weights

VERSION = 4  # of what the graphs take and give
STATE = ("question", "taken", "vectors", "values", "present", "parts", "gates", "text")
_NO_PART_OF_A_GRAPH = {
    "format_version",
    "loss",
    "order_free",
    "decoder_dropout",
    "max_steps",
    "beam_size",
    "calibration",
}
_NO_PART_OF_A_GRAPH |= {"_name_or_path", "architectures", "dtype", "transformers_version"}
NETWORK_SETTINGS = [field.name for field in fields(Settings) if field.name not in _NO_PART_OF_A_GRAPH]

_sessions: WeakSet[Any] = WeakSet()
if hasattr(os, "register_at_fork"):
    # Freeing a session waits for its threads, which a forked child does not have. So the child never frees one.
    os.register_at_fork(after_in_child=lambda: [ctypes.pythonapi.Py_IncRef(ctypes.py_object(s)) for s in _sessions])


def describe(config: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a config.json that graphs depend on."""
    settings = Settings.from_values(config)
    encoder = {
        name: value for name, value in config.get("encoder_config", {}).items() if name not in _NO_PART_OF_A_GRAPH
    }
    return {name: getattr(settings, name) for name in NETWORK_SETTINGS} | {"encoder_config": encoder}


@dataclass(frozen=True)
class Graphs:
    config: dict[str, Any]  # what they were exported for
    shapes: dict[str, list[int]]  # of all the weights
    words: str  # the name of the embedding table
    needs: dict[str, list[str]]  # the weights of each graph
    graphs: dict[str, bytes]
    version: int = VERSION

    def save(self, folder: Path) -> None:
        index = {name: value for name, value in asdict(self).items() if name != "graphs"}
        files = {"index.json": json.dumps(index).encode()} | {
            f"{name}.onnx": data for name, data in self.graphs.items()
        }
        with zipfile.ZipFile(folder / GRAPHS_NAME, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, path: Path, config: Mapping[str, Any]) -> "Graphs | None":
        """None where there are none for this config."""
        try:
            with zipfile.ZipFile(path) as archive:
                index = json.loads(archive.read("index.json"))
                if index["version"] != VERSION or index["config"] != describe(config):
                    return None
                return cls(**index, graphs={name: archive.read(f"{name}.onnx") for name in index["needs"]})
        except FileNotFoundError:
            return None
        except Exception as error:  # a damaged archive fails in zipfile, zlib or json
            raise MwpError(f"{path} is damaged: {error}") from None


def _in_form(weight: np.ndarray | Rounded, form: str) -> np.ndarray:
    if form in ("int8", "sizes"):
        array = Rounded.of(weight).sizes if form == "sizes" else Rounded.of(weight).levels
    else:
        array = (weight[:] if isinstance(weight, Rounded) else weight).astype(np.float32, copy=False)
    return np.ascontiguousarray(array.T if form else array)


def open_graph(graphs: Graphs, name: str, weights: Weights, threads: int) -> Callable[..., list[Any]]:
    """The graph as a function of named arrays. It takes those that it needs."""
    if (runtime := onnx_runtime()) is None:
        raise MwpError("the exported graphs need onnxruntime: run `pip install onnxruntime`")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # more only slows the start
    options.enable_mem_pattern = False  # plans for each new shape would pile up
    options.add_session_config_entry("session.force_spinning_stop", "1")  # other work needs the cores next
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")  # so as to free them
    options.log_severity_level = 4  # an error is raised, and need not be printed too
    needed = (needed.removeprefix("model.").partition("|") for needed in graphs.needs[name])
    arrays = [_in_form(weights[weight], form) for weight, _, form in needed]
    options.add_external_initializers(
        graphs.needs[name], values := list(map(runtime.OrtValue.ortvalue_from_numpy, arrays))
    )
    _sessions.add(session := runtime.InferenceSession(graphs.graphs[name], options, ["CPUExecutionProvider"]))
    del values  # the session has its own copy
    names = [value.name for value in session.get_inputs()]
    return lambda **inputs: session.run(None, {name: inputs[name] for name in names})


@dataclass(frozen=True)
class GraphRuntime:
    """See `search.Runtime`."""

    words: np.ndarray | Rounded
    encoding: Callable[..., list[Any]]
    proposing: Callable[..., list[Any]]
    advancing: Callable[..., list[Any]]

    def start(self, **inputs: np.ndarray) -> Sequence[Any]:
        return self.encoding(words=self.words[inputs["input_ids"]].astype(np.float32, copy=False), **inputs)

    def propose(self, *state: np.ndarray) -> Sequence[Any]:
        return self.proposing(**dict(zip(STATE, state, strict=True)))

    def advance(self, choices: Any, proposals: Any, vectors: Any, members: Any, *state: np.ndarray) -> Sequence[Any]:
        chosen = {"choices": np.array(choices, np.int64), "proposals": proposals, "candidates": vectors}
        return self.advancing(**chosen, members=members, **dict(zip(STATE, state, strict=True)))
