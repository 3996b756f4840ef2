"""The Hugging Face model: any encoder, and the question-guided Deep Sets decoder."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .configuration import TASK, MwpConfig
from .decoder import Decoder, State
from .decoding import Derivation, search
from .losses import training_loss
from .stepping import TorchStepper

if TYPE_CHECKING:  # never run, but transformers copies each file that is named in an import along with the model
    from .pipeline import MwpPipeline  # noqa: F401
    from .processing import MwpProcessor  # noqa: F401


@dataclass
class MwpOutput(ModelOutput):
    loss: Tensor | None = None
    question: Tensor | None = None  # [B, D]
    quantities: Tensor | None = None  # [B, Q, D], before the first step; meaningless at padding


class MwpModel(PreTrainedModel):
    """Chooses the steps that solve a problem. Its inputs come from `MwpProcessor`, which also works out the answer."""

    config_class = MwpConfig
    base_model_prefix = "mwp"
    accepts_loss_kwargs = False
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _auto_class: Any = "AutoModel"

    def __init__(self, config: MwpConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None  # unused parameters upset distributed training
        self.decoder = Decoder(config, config.encoder_config.hidden_size)
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        """For the decoder only: the encoder is a `PreTrainedModel` and initialises itself."""
        if isinstance(module, nn.Linear):
            init.normal_(module.weight, std=(2 * module.in_features) ** -0.5)
            init.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.5)
        elif isinstance(module, Decoder) and module.marks is not None:
            init.zeros_(module.marks)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        """Saves the config, the weights and the code, the pipeline's included."""
        self.config.custom_pipelines = {TASK: {"impl": "pipeline.MwpPipeline", "pt": ["AutoModel"], "type": "text"}}
        super().save_pretrained(*args, **kwargs)

    def hidden_states(self, input_ids: Tensor, attention_mask: Tensor, marks: Tensor | None = None) -> Tensor:
        if marks is None:
            return self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        embedded = self.get_input_embeddings()(input_ids) + marks
        return self.encoder(inputs_embeds=embedded, attention_mask=attention_mask).last_hidden_state

    def encode(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        question_mask: Tensor,
        quantity_positions: Tensor,
        quantity_values: Tensor,
        quantity_kinds: Tensor,
    ) -> State:
        hidden = self.hidden_states(input_ids, attention_mask, self.decoder.token_marks(input_ids, question_mask))
        return self.decoder.start(
            hidden, attention_mask, question_mask, quantity_positions, quantity_values, quantity_kinds
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        question_mask: Tensor,
        quantity_positions: Tensor,
        quantity_values: Tensor,
        quantity_kinds: Tensor,
        labels: Tensor | None = None,
    ) -> MwpOutput:
        """The encoded problem and, with `labels`, the loss under teacher forcing."""
        state = self.encode(
            input_ids, attention_mask, question_mask, quantity_positions, quantity_values, quantity_kinds
        )
        loss = None if labels is None else training_loss(self.decoder, state, labels)
        return MwpOutput(loss=loss, question=state.question, quantities=state.vectors[:, len(self.config.constants) :])

    @torch.inference_mode()
    def generate(self, top_k: int = 1, beam_size: int | None = None, **inputs: Any) -> list[list[Derivation]]:
        """Up to `top_k` different answers to each problem, for `MwpProcessor.decode`."""
        inputs.pop("labels", None)
        return search(TorchStepper(self.decoder, self.encode(**inputs)), top_k, beam_size)
