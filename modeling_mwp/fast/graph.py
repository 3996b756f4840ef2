"""Builds ONNX graphs in memory and starts them on ONNX Runtime."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators

Weights = Callable[[str], np.ndarray]  # a tensor by its name in the PyTorch module


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.arrays: dict[str, np.ndarray] = {}

    def nodes_of(self, op: str, count: int, *inputs: str | np.ndarray, **attributes: Any) -> list[str]:
        """Adds an operation on named values and constant arrays, and returns the names of its `count` results."""
        names = []
        for item in inputs:
            if not isinstance(item, str):
                self.arrays[name := f"weight{len(self.arrays)}"] = item
            names.append(item if isinstance(item, str) else name)
        outputs = [f"value{len(self.nodes)}.{index}" for index in range(count)]
        self.nodes.append(helper.make_node(op, names, outputs, **attributes))
        return outputs

    def node(self, op: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self.nodes_of(op, 1, *inputs, **attributes)[0]

    def _serialize(self, inputs: Mapping[str, str], outputs: Sequence[str]) -> bytes:
        types = {name: helper.np_dtype_to_tensor_dtype(np.dtype(kind)) for name, kind in inputs.items()}
        graph = helper.make_graph(
            self.nodes,
            "graph",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in types.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=opsets)
        model.graph.initializer.extend(
            numpy_helper.from_array(self.arrays.pop(name), name) for name in list(self.arrays)
        )
        return model.SerializeToString()

    def start(self, inputs: Mapping[str, str], outputs: Sequence[str], threads: int) -> Callable[..., list[np.ndarray]]:
        """The graph as a function of `inputs`, whose NumPy types are given. It gives up its weights, to save memory."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it slows the start
        options.enable_mem_pattern = False  # plans for each new shape would pile up
        options.add_session_config_entry("session.force_spinning_stop", "1")  # other work needs the cores next
        options.log_severity_level = 4  # an error is raised, and need not be printed too
        session = onnxruntime.InferenceSession(self._serialize(inputs, outputs), options, ["CPUExecutionProvider"])
        names = list(inputs)
        return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
