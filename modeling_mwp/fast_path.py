"""Loads a checkpoint for speed: its networks on ONNX Runtime, and no import of transformers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import torch
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor

from .constructor import Constructor
from .decoder import Decoder
from .errors import MwpError
from .fast_encoder import FastEncoder, supports
from .features import Featurizer
from .locating import WEIGHTS_NAME, read_json
from .settings import Settings
from .tracing import traced

Encoder = Callable[[Tensor, Tensor, Tensor | None], Tensor]  # token ids, attention mask and marks to hidden states
PAIR_MARGIN = 6.0


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """PyTorch's idle threads spin, and would take the cores from ONNX Runtime's."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _weights(path: Path, prefix: str) -> Callable[[str], Tensor]:
    """Reads one tensor at a time. The file stays open, so replacing it on disk does not change a loaded model."""
    file = safe_open(path, "pt")
    names = set(file.keys())

    def weight(name: str) -> Tensor:
        if prefix + name not in names:
            raise MwpError(f"{path} is damaged or does not fit its config: it has no {prefix}{name}")
        tensor = file.get_tensor(prefix + name)
        if not all(extreme.isfinite() for extreme in (tensor.aminmax() if tensor.numel() else ())):
            raise MwpError(f"the weights file {path} is damaged: it holds values that are not finite")
        return tensor

    return weight


def _trace_networks(decoder: Decoder) -> None:
    """Moves the decoder's networks to ONNX Runtime. Its index arithmetic stays as it is."""
    networks = [
        decoder.quantity_input,
        decoder.question_input,
        decoder.scorer,
        decoder.scorer.var,
        decoder.rationalizer,
    ]
    methods: list[tuple[object, str]] = [(network, "forward") for network in networks]
    if decoder.rest is not None:
        methods.append((decoder.rest.phi, "forward"))
    if isinstance(decoder.constructor, Constructor):
        methods += [(decoder.constructor, "parts"), (decoder.constructor, "rho")]
    for owner, name in methods:
        setattr(owner, name, traced(getattr(owner, name)))


def load_fast(folder: Path) -> tuple[Featurizer, Encoder, Decoder, Encoder] | None:
    """The fields of a `Solver`, or None if the checkpoint's encoder has no fast form."""
    config, processor = read_json(folder / "config.json"), read_json(folder / "processor_config.json")
    if not supports(encoder_config := config.get("encoder_config", {})):
        return None
    settings = Settings.from_values(config)
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # tokenizers raises nothing narrower
        raise MwpError(f"{folder / 'tokenizer.json'} is missing or damaged: {error}") from None

    decoder = Decoder(settings, encoder_config["hidden_size"]).eval()
    if settings.kept_operands is not None:  # only then is `var` trained to rank operands on its own
        decoder.pair_margin = PAIR_MARGIN
    weight = _weights(folder / WEIGHTS_NAME, "decoder.")
    try:
        decoder.load_state_dict({name: weight(name) for name in decoder.state_dict()})
    except RuntimeError as error:
        raise MwpError(
            f"{folder / WEIGHTS_NAME} does not fit its config: {str(error).splitlines()[1].strip()}"
        ) from None

    _trace_networks(decoder)

    encoder_weight = _weights(folder / WEIGHTS_NAME, "encoder.")
    build = partial(FastEncoder, encoder_config, encoder_weight, threads=torch.get_num_threads())
    precise = cache(lambda: build(int8=False))  # built at the first close call
    return (
        Featurizer(tokenizer, settings, processor["max_tokens"], processor["languages"], processor["question"]),
        build(int8=True),
        decoder,
        lambda *inputs: precise()(*inputs),
    )
