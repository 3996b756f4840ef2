"""The Hugging Face config: an encoder's config and the decoder's settings."""

import os
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from .remote_code import save_code
from .settings import MODEL_TYPE, Settings

TASK = "math-word-problem"


class MwpConfig(PreTrainedConfig, Settings):
    """Describes an `MwpModel` completely. The decoder's fields are those of `Settings`."""

    model_type = MODEL_TYPE
    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")}

    encoder_config: Any = None
    eight_bit: bool = False  # whether the files hold the encoder's matrices in 8 bits; a loaded model never does

    def __post_init__(self, **kwargs: Any) -> None:
        self.check()
        super().__post_init__(**kwargs)

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Also writes the code, so that the result loads without this package."""
        self.auto_map = {**getattr(self, "auto_map", {}), "AutoConfig": "configuration.MwpConfig"}
        save_code(save_directory, "configuration")
        super().save_pretrained(save_directory, *args, **kwargs)
