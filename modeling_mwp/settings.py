"""Everything that describes the decoder, apart from transformers so that it loads quickly."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from .algebra.expression import constant_value
from .algebra.operators import OPERATORS
from .errors import MwpError

FORMAT_VERSION = 2
MODEL_TYPE = "mwp-deepsets"
QuantityKind = Literal["number", "percent", "fraction", "clock", "fact"]
QUANTITY_KINDS: tuple[QuantityKind, ...] = get_args(QuantityKind)  # in the order of the network's embeddings
CHOICES = {
    "constructor": ("deep_sets", "flattened", "ordered"),
    "loss": ("cross_entropy", "margin"),
    "stopping": ("first_stop", "best_stop"),
}
LEAST = {"max_steps": 1, "decoder_size": 1, "mlp_layers": 1, "beam_size": 1, "attention_blocks": 0}


def check_format(version: object) -> None:
    if not isinstance(version, int) or not 1 <= version <= FORMAT_VERSION:
        raise MwpError(
            f"the checkpoint has format version {version}, and this release reads up to {FORMAT_VERSION}: "
            "a newer format needs an upgrade of mwp-deepsets"
        )


@dataclass(kw_only=True, repr=False, eq=False)
class Settings:
    """The fields of `MwpConfig` other than the encoder. docs/model.md explains each."""

    format_version: int = FORMAT_VERSION
    constants: list[str] = field(default_factory=lambda: ["1", "2", "100"])
    operators: list[str] = field(default_factory=lambda: ["+", "-", "*", "/"])
    max_steps: int = 10

    decoder_size: int = 128
    mlp_layers: int = 1
    decoder_dropout: float = 0.0
    constructor: str = "deep_sets"
    question_guidance: bool = True
    loss: str = "cross_entropy"
    stopping: str = "first_stop"

    residual: bool = True
    mark_question: bool = False
    mark_constants: bool = False
    mark_used: bool = False
    mark_count: bool = False
    see_rest: bool = False
    value_features: bool = False
    answerability: bool = False
    order_free: bool = False
    constant_pairs: bool = True
    kept_operands: int | None = None
    operator_gates: bool = False
    magnitudes: bool = False
    units: bool = False
    answer_form: bool = False
    attention_blocks: int = 0

    beam_size: int = 1
    calibration: list[float] = field(default_factory=lambda: [1.0, 0.0])

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "Settings":
        settings = Settings(**{item.name: values[item.name] for item in fields(Settings) if item.name in values})
        settings.check()
        return settings

    @property
    def pair_operators(self) -> list[str]:
        """Those on one or two operands. They come before those on a list."""
        return [symbol for symbol in self.operators if OPERATORS[symbol].arity]

    @property
    def list_operators(self) -> list[str]:
        return self.operators[len(self.pair_operators) :]

    def beam_for(self, top_k: int) -> int:
        """A greedy search finds one answer, so it widens when asked for more; a beam stays, and with it the answer."""
        return self.beam_size if self.beam_size > 1 else top_k

    def check(self) -> None:
        """Raises `MwpError` on a wrong value, and puts constants and operators in their standard form."""
        check_format(self.format_version)
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise MwpError(f"{name} is {getattr(self, name)!r}; expected one of {', '.join(choices)}")
        for name, least in LEAST.items():
            if not isinstance(getattr(self, name), int) or getattr(self, name) < least:
                raise MwpError(f"{name} is {getattr(self, name)!r}; expected a whole number, {least} or more")
        if self.kept_operands is not None and (not isinstance(self.kept_operands, int) or self.kept_operands < 2):
            raise MwpError(f"kept_operands is {self.kept_operands!r}; expected 2 or more, or none to keep all")
        if not 0 <= self.decoder_dropout < 1:
            raise MwpError(f"decoder_dropout is {self.decoder_dropout!r}; expected a share from 0 to under 1")
        if len(self.calibration) != 2:
            raise MwpError(f"calibration is {self.calibration!r}; expected a slope and a shift")
        known = [row.symbol for row in OPERATORS.values() if row.chosen]
        if not set(self.operators) <= set(known) or not self.pair_operators:
            raise MwpError(f"operators is {self.operators!r}; expected some of {' '.join(known)}, not all on lists")
        self.operators = [symbol for symbol in known if symbol in self.operators]
        self.constants = [str(constant) for constant in self.constants]
        try:
            for constant in self.constants:
                constant_value(constant)
        except (ValueError, ZeroDivisionError):
            raise MwpError(
                f"constants is {self.constants!r}; expected numbers such as 12, 3.14 or '1/3', x or y"
            ) from None
