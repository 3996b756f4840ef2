"""Makes the model known to transformers' Auto classes and to `pipeline`."""

from functools import cache

from transformers import AutoConfig, AutoModel, AutoProcessor

from .configuration import TASK, MwpConfig
from .locating import BUNDLED
from .modeling import MwpModel
from .processing import MwpProcessor
from .settings import MODEL_TYPE


@cache
def register_auto_classes() -> None:
    """All that loading a checkpoint needs, without the slow import of transformers' pipelines."""
    AutoConfig.register(MODEL_TYPE, MwpConfig, exist_ok=True)
    AutoModel.register(MwpConfig, MwpModel, exist_ok=True)
    AutoProcessor.register(MwpConfig, MwpProcessor, exist_ok=True)


@cache
def register() -> None:
    from transformers.pipelines import PIPELINE_REGISTRY

    from .pipeline import MwpPipeline

    register_auto_classes()
    default = {"model": (str(BUNDLED), None)}
    PIPELINE_REGISTRY.register_pipeline(TASK, MwpPipeline, pt_model=AutoModel, default=default, type="text")
