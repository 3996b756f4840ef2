"""Builds ONNX graphs in memory and starts them on ONNX Runtime.

The few protobuf messages needed are written here, because importing the `onnx` package would double the time to a
first answer. Field numbers are those of onnx.proto.
"""

import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..telemetry import onnx_runtime

onnxruntime = onnx_runtime()

FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators
SMALL = 4096  # elements; a larger array is handed over beside the graph, which would copy it three times
TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}

Weights = Callable[[str], np.ndarray]  # a tensor by its name in the PyTorch module, as it is stored


def in_float32(weight: Weights) -> Weights:
    return lambda name: weight(name).astype(np.float32, copy=False)


def _varint(number: int) -> bytes:
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _field(number: int, value: Any) -> bytes:
    if isinstance(value, list):
        return b"".join(_field(number, item) for item in value)
    if isinstance(value, int):
        return _varint(8 * number) + _varint(value)
    if isinstance(value, float):
        return _varint(8 * number + 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(8 * number + 2) + _varint(len(data)) + data


def _message(fields: Mapping[int, Any]) -> bytes:
    """A value is a number, a string, the bytes of a message, or a list of those."""
    return b"".join(_field(number, value) for number, value in fields.items())


def _attribute(name: str, value: float) -> bytes:
    return _message({1: name, 3: value, 20: 2} if isinstance(value, int) else {1: name, 2: value, 20: 1})


def _value_info(name: str, kind: str) -> bytes:
    return _message({1: name, 2: _field(1, _field(1, TYPES[kind]))})


def _tensor(name: str, array: np.ndarray) -> bytes:
    data = {9: array.tobytes()} if array.size <= SMALL else {13: _message({1: "location", 2: name}), 14: 1}
    return _message({1: list(array.shape), 2: TYPES[array.dtype.name], 8: name, **data})


class Graph:
    def __init__(self) -> None:
        self.nodes: list[bytes] = []
        self.arrays: dict[str, np.ndarray] = {}

    def nodes_of(
        self, op: str, count: int, *inputs: str | np.ndarray, domain: str = "", **attributes: Any
    ) -> list[str]:
        """Adds an operation on named values and constant arrays, and returns the names of its `count` results."""
        names = []
        for item in inputs:
            if not isinstance(item, str):
                self.arrays[name := f"weight{len(self.arrays)}"] = np.require(item, requirements="C")
            names.append(item if isinstance(item, str) else name)
        outputs = [f"value{len(self.nodes)}.{index}" for index in range(count)]
        settings = [_attribute(name, value) for name, value in attributes.items()]
        self.nodes.append(_message({1: names, 2: outputs, 4: op, 5: settings, 7: domain}))
        return outputs

    def node(self, op: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self.nodes_of(op, 1, *inputs, **attributes)[0]

    def _model(self, inputs: Mapping[str, str], outputs: Sequence[str]) -> bytes:
        graph = {
            1: self.nodes,
            2: "graph",
            5: [_tensor(name, array) for name, array in self.arrays.items()],
            11: [_value_info(name, kind) for name, kind in inputs.items()],
            12: [_value_info(name, "float32") for name in outputs],
        }
        opsets = [_message({1: "", 2: 20}), _message({1: FUSED, 2: 1})]
        return _message({1: 10, 7: _message(graph), 8: opsets})

    def start(self, inputs: Mapping[str, str], outputs: Sequence[str], threads: int) -> Callable[..., list[np.ndarray]]:
        """The graph as a function of `inputs`, whose NumPy types are given. Its outputs are float32."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it slows the start
        options.enable_mem_pattern = False  # plans for each new shape would pile up
        options.add_session_config_entry("session.force_spinning_stop", "1")  # other work needs the cores next
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")  # so as to free them
        options.log_severity_level = 4  # an error is raised, and need not be printed too
        large = {name: array for name, array in self.arrays.items() if array.size > SMALL}
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in large.values()]
        options.add_external_initializers(list(large), values)
        session = onnxruntime.InferenceSession(self._model(inputs, outputs), options, ["CPUExecutionProvider"])
        names = list(inputs)
        return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
