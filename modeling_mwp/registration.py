"""Makes the model known to transformers' Auto classes and to `pipeline`, once the program has imported transformers."""

import sys
from contextlib import suppress
from importlib import util
from importlib.machinery import ModuleSpec
from types import ModuleType

# Registering imports these modules, so it waits until none of them is half imported.
_WATCHED = {
    "transformers",
    *(f"{__package__}.{name}" for name in ("configuration", "modeling", "processing", "pipeline")),
    *(f"{__package__}.{name}" for name in ("checkpoints", "bundled_pipeline")),
}


def _register() -> None:
    with suppress(ImportError):  # a program may have transformers without PyTorch, or an old one, and must still run
        import torch  # noqa: F401
        from transformers import AutoConfig, AutoModel, AutoProcessor
        from transformers.pipelines import PIPELINE_REGISTRY

        from .bundled_pipeline import BundledPipeline
        from .configuration import TASK, MwpConfig
        from .modeling import MwpModel
        from .processing import MwpProcessor
        from .solving.locating import DEFAULT_NAME

        AutoConfig.register(MwpConfig.model_type, MwpConfig, exist_ok=True)
        AutoModel.register(MwpConfig, MwpModel, exist_ok=True)
        AutoProcessor.register(MwpConfig, MwpProcessor, exist_ok=True)
        default = {"model": (DEFAULT_NAME, None)}
        PIPELINE_REGISTRY.register_pipeline(TASK, BundledPipeline, pt_model=AutoModel, default=default, type="text")


class _Watcher:
    """An import hook that changes nothing in how a module is found or run, and registers when it has been."""

    def __init__(self) -> None:
        self.finding = False
        self.importing = 0

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in _WATCHED or self.finding:
            return None
        self.finding = True
        try:
            spec = util.find_spec(name)
        finally:
            self.finding = False
        if spec is not None and spec.loader is not None:
            run = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                self.importing += 1
                try:
                    run(module)
                finally:
                    self.importing -= 1
                if not self.importing and self in sys.meta_path:
                    sys.meta_path.remove(self)
                    _register()

            spec.loader.exec_module = exec_module  # type: ignore[method-assign]
        return spec


def register_with_transformers() -> None:
    if sys.modules.get("transformers") is None:
        sys.meta_path.insert(0, _Watcher())
    else:
        _register()
