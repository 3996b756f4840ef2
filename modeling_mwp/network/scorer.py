"""The scorer says how good a candidate is as the next step, and as the last one (section 4.2.2)."""

from torch import Tensor, nn

from ..settings import Settings
from .layers import SharedStateGRU, mlp


class GuidedStop(nn.Module):
    """Equation 5: a read-out of a GRU cell whose input is `MLP(e)` and whose state is the question."""

    def __init__(self, settings: Settings, outputs: int) -> None:
        super().__init__()
        self.mlp = mlp(settings)
        self.cell = SharedStateGRU(settings.decoder_size)
        self.read_out = nn.Linear(settings.decoder_size, outputs)

    def forward(self, expressions: Tensor, questions: Tensor, rows: Tensor) -> Tensor:
        return self.read_out(self.cell(self.mlp(expressions), questions, rows))


class PlainStop(nn.Module):
    """The ablation: an MLP that does not see the question."""

    def __init__(self, settings: Settings, outputs: int) -> None:
        super().__init__()
        self.mlp = mlp(settings, outputs)

    def forward(self, expressions: Tensor, questions: Tensor, rows: Tensor) -> Tensor:
        return self.mlp(expressions)


class Scorer(nn.Module):
    """Equation 6: `var(a) + var(b) + expr(e) + stop(e, question)`.

    Under the `first_stop` rule `stop` has two outputs, "go on" and "stop"; under `best_stop` it has one.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.var = mlp(settings, 1)  # equation 3
        self.expr = mlp(settings, 1)  # equation 4
        stop = GuidedStop if settings.question_guidance else PlainStop
        self.stop = stop(settings, 2 if settings.stopping == "first_stop" else 1)

    def merit(self, var: Tensor, expressions: Tensor) -> Tensor:
        """[M]: the terms that need no question. `var` [M] is `var(a) + var(b)`."""
        return var + self.expr(expressions)[:, 0].float()

    def forward(self, merit: Tensor, expressions: Tensor, questions: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The whole scores and their `stop` part, [M, S] each."""
        stop = self.stop(expressions, questions, rows).float()
        return merit[:, None] + stop, stop
