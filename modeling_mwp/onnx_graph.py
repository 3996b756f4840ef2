"""Builds ONNX graphs in memory and starts them on ONNX Runtime."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.arrays: dict[str, np.ndarray] = {}

    def node(self, op: str, *inputs: str | Tensor, domain: str = "", **attributes: Any) -> str:
        """Adds an operation on named values and constant tensors, and returns the name of its result."""
        names = []
        for item in inputs:
            if isinstance(item, Tensor):
                array = (item.float() if item.is_floating_point() else item).detach().contiguous().numpy()
                self.arrays[item := f"weight{len(self.arrays)}"] = array
            names.append(item)
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [output], domain=domain, **attributes))
        return output

    def serialize(self, inputs: Mapping[str, Any], outputs: Sequence[str]) -> bytes:
        """`inputs` gives each one's NumPy type; outputs are float32. The graph gives up its weights, to save memory."""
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


def start_session(model: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it only slows the start
    options.enable_mem_pattern = False  # plans for each new shape would pile up
    options.add_session_config_entry("session.force_spinning_stop", "1")  # other work needs the cores next
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
