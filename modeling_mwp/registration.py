"""Makes the model known to transformers' Auto classes."""

from functools import cache

from transformers import AutoConfig, AutoModel, AutoProcessor

from .configuration import MwpConfig
from .modeling import MwpModel
from .processing import MwpProcessor
from .settings import MODEL_TYPE


@cache
def register() -> None:
    AutoConfig.register(MODEL_TYPE, MwpConfig, exist_ok=True)
    AutoModel.register(MwpConfig, MwpModel, exist_ok=True)
    AutoProcessor.register(MwpConfig, MwpProcessor, exist_ok=True)
