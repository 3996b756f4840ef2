"""The Hugging Face model: any encoder, and the question-guided Deep Sets decoder."""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput, cached_file

from .configuration import TASK, MwpConfig
from .errors import MwpError
from .network.attention import Silent
from .network.decoder import Decoder, State
from .network.export import CAN_EXPORT, export_graphs
from .network.form import form_loss
from .network.losses import training_loss
from .network.stages import Stages
from .network.values import Magnitudes
from .processing import MwpProcessor, to_tensors
from .remote_code import save_code
from .solving.fast import BATCH_TOKENS, FastModel
from .solving.features import Batch, Features, collate
from .solving.graphs import Graphs, describe
from .solving.locating import GRAPHS_NAME
from .solving.search import Found, search
from .solving.solver import Solver
from .solving.weights import ROW_SIZES, rounded_rows
from .telemetry import onnx_runtime

if TYPE_CHECKING:  # never run, but each file that is named in an import travels with the model
    from .pipeline import MwpPipeline  # noqa: F401

TARGETS = {"labels", "list_members", "form_classes", "form_spans"}
FORM_WEIGHT = 0.5
HUB_OPTIONS = {"cache_dir", "local_files_only", "proxies", "revision", "subfolder", "token"}

logger = logging.getLogger(__name__)


@dataclass
class MwpOutput(ModelOutput):
    loss: Tensor | None = None
    question: Tensor | None = None  # [B, D]
    quantities: Tensor | None = None  # [B, Q, D], before the first step; meaningless at padding
    hidden_states: tuple[Tensor, ...] | None = None  # the encoder's
    attentions: tuple[Tensor, ...] | None = None


@dataclass
class MwpGenerateOutput(ModelOutput):
    sequences: Found | None = None  # as `generate` gives them otherwise
    sequences_scores: Tensor | None = None  # [B, K]: each answer's log-probability, over all the ways to it
    scores: tuple[Tensor, ...] | None = None  # [B, K] for each step: its log-probability; 0 after an answer's last


def _scores(found: Found, top_k: int) -> tuple[Tensor, tuple[Tensor, ...]]:
    """Where a problem has fewer answers than `top_k`, the rest have minus infinity."""
    answers = torch.zeros(len(found), top_k)
    steps = torch.zeros(max((len(one.chances) for row in found for one in row), default=0), len(found), top_k)
    for row, derivations in enumerate(found):
        for rank, one in enumerate(derivations):
            answers[row, rank], steps[:, row, rank] = one.probability, 1
            steps[: len(one.chances), row, rank] = torch.tensor(one.chances)
    return answers.log(), tuple(steps.log())


class MwpModel(PreTrainedModel):
    """Chooses the steps that solve a problem. Its inputs come from `MwpProcessor`, which also works out the answer."""

    config: MwpConfig
    config_class = MwpConfig
    base_model_prefix = "mwp"
    accepts_loss_kwargs = False
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _graphs_file: str | None = None

    def __init__(self, config: MwpConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config)
        if getattr(self.encoder, "pooler", None) is not None:
            self.encoder.pooler = None  # unused parameters upset distributed training
        self.decoder = Decoder(
            config, config.encoder_config.hidden_size, self.encoder.get_input_embeddings().embedding_dim
        )
        if config.eight_bit:
            self.register_buffer(
                ROW_SIZES, torch.zeros(max(part.stop for part in rounded_rows(self.state_dict()).values()))
            )
        self.post_init()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        """For the decoder only: the encoder is a `PreTrainedModel` and initialises itself."""
        if isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.0 if isinstance(module, Silent) else (2 * module.in_features) ** -0.5)
            init.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.5)
        elif isinstance(module, Decoder | Magnitudes) and module.marks is not None:
            init.zeros_(module.marks)
        elif isinstance(module, MwpModel) and module.config.eight_bit:
            init.zeros_(module.get_buffer(ROW_SIZES))
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Also fetches the checkpoint's graphs, if it has any, and turns 8-bit levels into weights."""
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if model.config.eight_bit:
            model._scale_levels()
        options = {name: kwargs[name] for name in kwargs.keys() & HUB_OPTIONS}
        with suppress(OSError):
            model._graphs_file = cached_file(pretrained_model_name_or_path or ".", GRAPHS_NAME, **options)
        return loaded

    @torch.no_grad()
    def _scale_levels(self) -> None:
        weights = self.state_dict()
        if not weights[ROW_SIZES].any():  # transformers only warns of a missing weight
            raise MwpError(f"the checkpoint is damaged or does not fit its config: it has 8 bits and no {ROW_SIZES}")
        for name, part in rounded_rows(weights).items():
            weights[name].mul_(weights[ROW_SIZES][part, None].to(weights[name].device))
        delattr(self, ROW_SIZES)
        self.config.eight_bit = False

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Saves the config, the weights, their graphs and the code, the pipeline's included."""
        self.config.custom_pipelines = {TASK: {"impl": "pipeline.MwpPipeline", "pt": ["AutoModel"], "type": "text"}}
        self.config.auto_map = {"AutoModel": "modeling.MwpModel"}
        if kwargs.get("is_main_process", True):
            save_code(save_directory, "modeling")
            if graphs := self.graphs(anew=CAN_EXPORT):
                graphs.save(Path(save_directory))
        super().save_pretrained(save_directory, *args, **kwargs)

    def graphs(self, anew: bool = False) -> Graphs | None:
        """Those that came with the model if they fit its config, else new ones. None if they cannot be made."""
        config = json.loads(self.config.to_json_string())
        saved = not anew and self._graphs_file and Graphs.load(Path(self._graphs_file), config)
        return saved or _export(json.dumps(describe(config)))

    def solver(self, processor: MwpProcessor, reference: bool = True) -> Solver:
        """On PyTorch, just as transformers runs the model; or, if it can be, on graphs with the present weights."""
        graphs, tensors = None if reference or onnx_runtime() is None else self.graphs(), self.state_dict()
        # A model that was pruned or quantised in place no longer has the weights of its config.
        if graphs and graphs.shapes == {name: list(getattr(one, "shape", ())) for name, one in tensors.items()}:
            weights = {name: tensor.numpy() for name, tensor in tensors.items()}
            return Solver(processor.featurizer, FastModel(graphs, weights, self.config).generate, BATCH_TOKENS)

        def generate(batches: Sequence[Batch], top_k: int, beam_size: int | None) -> list[Found]:
            inputs: list[dict[str, Any]] = [to_tensors(batch, self.device) for batch in batches]
            return [self.generate(top_k, beam_size, **batch) for batch in inputs]

        return Solver(processor.featurizer, generate)

    def run_encoder(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        marks: Tensor | None = None,
        words: Tensor | None = None,
        **outputs: bool,
    ) -> Any:
        words = self.get_input_embeddings()(input_ids) if words is None else words
        embedded = words if marks is None else words + marks
        return self.encoder(inputs_embeds=embedded, attention_mask=attention_mask, return_dict=True, **outputs)

    def encode(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        question_mask: Tensor,
        quantity_positions: Tensor,
        quantity_values: Tensor,
        quantity_kinds: Tensor,
        words: Tensor | None = None,  # the embeddings of `input_ids`, from a caller that has them
        **outputs: Any,  # for the encoder, such as `output_attentions`
    ) -> tuple[State, tuple[list[Tensor], ...] | None, Any]:
        """The decoder's first state, the logits of the answer's form, and the encoder's own output."""
        marks = self.decoder.token_marks(input_ids, question_mask)
        if self.decoder.magnitudes is not None:
            sizes = self.decoder.magnitudes(input_ids, quantity_positions, quantity_values, quantity_kinds)
            marks = sizes if marks is None else marks + sizes
        encoded = self.run_encoder(input_ids, attention_mask, marks, words, **outputs)
        inputs = attention_mask, question_mask, quantity_positions, quantity_values, quantity_kinds
        return *self.decoder.start(encoded.last_hidden_state, *inputs), encoded

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        question_mask: Tensor,
        quantity_positions: Tensor,
        quantity_values: Tensor,
        quantity_kinds: Tensor,
        labels: Tensor | None = None,
        list_members: Tensor | None = None,
        form_classes: Tensor | None = None,
        form_spans: Tensor | None = None,
        output_attentions: bool | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
    ) -> Any:
        """The encoded problem and, with `labels`, the loss under teacher forcing. The other targets come with them."""
        asked = {"output_attentions": output_attentions, "output_hidden_states": output_hidden_states}
        outputs = {
            name: True for name, value in asked.items() if (getattr(self.config, name) if value is None else value)
        }
        with self._attending_openly() if "output_attentions" in outputs else nullcontext():
            state, form, encoded = self.encode(
                input_ids,
                attention_mask,
                question_mask,
                quantity_positions,
                quantity_values,
                quantity_kinds,
                None,
                **outputs,
            )
        loss = None if labels is None else training_loss(self.decoder, state, labels, list_members)
        if loss is not None and form and form_classes is not None and form_spans is not None:
            loss = loss + FORM_WEIGHT * form_loss(form, form_classes, form_spans) / len(form_classes)
        quantities = state.vectors[:, len(self.config.constants) :]
        output = MwpOutput(loss, state.question, quantities, encoded.get("hidden_states"), encoded.get("attentions"))
        return output if (self.config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    @contextmanager
    def _attending_openly(self) -> Iterator[None]:
        """The fused kernels give no weights of attention."""
        before = self.encoder.config._attn_implementation
        self.encoder.set_attn_implementation("eager")
        try:
            yield
        finally:
            self.encoder.set_attn_implementation(before)

    @torch.inference_mode()
    def generate(
        self,
        top_k: int = 1,
        beam_size: int | None = None,
        output_scores: bool = False,
        return_dict_in_generate: bool | None = None,
        **inputs: Any,
    ) -> Any:
        """Up to `top_k` different answers to each problem, for `MwpProcessor.decode`.

        With `output_scores` or `return_dict_in_generate`, they come as the `sequences` of an `MwpGenerateOutput`.
        """
        inputs = {name: tensor for name, tensor in inputs.items() if name not in TARGETS}
        found = search(Stages(self), self.config, inputs, top_k, beam_size)
        if not (output_scores if return_dict_in_generate is None else return_dict_in_generate):
            return found
        return MwpGenerateOutput(found, *(_scores(found, top_k) if output_scores else ()))


@lru_cache(maxsize=8)
def _export(described: str) -> Graphs | None:
    """Graphs depend on the config alone, so they are traced on a new model, and the one in use is left as it is."""
    if not CAN_EXPORT or onnx_runtime() is None:
        return None
    with torch.random.fork_rng(devices=[]), torch.device("cpu"), torch.inference_mode(False), torch.no_grad():
        model = MwpModel(MwpConfig(**json.loads(described) | {"attn_implementation": "eager"}))
        weights, table = model.state_dict(), model.get_input_embeddings().weight
        words = next(name for name, weight in model.named_parameters() if weight is table)
        shapes = {name: list(tensor.shape) for name, tensor in weights.items()}
        # Tracing keeps whatever an encoder decides in Python, so its graph is tried on other sizes.
        longest = min(getattr(model.config.encoder_config, "max_position_embeddings", 200) - 2, 150)
        probe = _probe(longest, 6, 11)
        try:
            graphs = Graphs(json.loads(described), shapes, words, *export_graphs(model, to_tensors(_probe(7, 9))))
            fast = FastModel(graphs, {name: tensor.numpy() for name, tensor in weights.items()}, model.config)
            found = fast.runtime("start", 1).start(**probe)[3]
        except Exception as error:  # neither the exporter nor the runtime has a narrower type
            logger.warning("This model cannot be exported, and so runs on PyTorch alone: %s", error)
            return None
        expected = model.encode(**to_tensors(probe))[0].question
    return graphs if torch.allclose(torch.from_numpy(found), expected, atol=1e-3) else None


def _probe(*lengths: int) -> Batch:
    return collate(
        [Features([i % 5 for i in range(size)], (1, size), [1, 2, 3], [2, 3, 7], [0] * 3) for size in lengths]
    )
