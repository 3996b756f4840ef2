"""The libraries that the package runs on collect telemetry unless they are told not to. Importing this tells them."""

import os
from typing import Any

# Read when ONNX Runtime starts. Without it, that writes a device id and a store of events, and uploads them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def onnx_runtime() -> Any:
    """The library, or None where the code that travels with a model finds itself without it."""
    try:
        import onnxruntime
    except ImportError:
        return None
    onnxruntime.disable_telemetry_events()  # all that can be done where the program had started the library already
    return onnxruntime


def silence_the_hub() -> None:
    """Comes before any request by huggingface_hub, and holds for hf_xet too."""
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # its environment variable is read only once, on import
