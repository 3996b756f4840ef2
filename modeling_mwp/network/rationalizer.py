"""The rationalizer tells every operand about the step just taken (section 4.2.3)."""

from torch import Tensor, nn

from ..settings import Settings
from .layers import SharedStateGRU


class Rationalizer(nn.Module):
    """Equation 7: a GRU cell whose state is the new expression, then one whose state is the question."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.residual = settings.residual
        self.by_expression = SharedStateGRU(settings.decoder_size)
        self.by_question = SharedStateGRU(settings.decoder_size) if settings.question_guidance else None
        self.norm = nn.LayerNorm(settings.decoder_size)

    def forward(self, operands: Tensor, expression: Tensor, question: Tensor) -> Tensor:
        """[B, N, D], [B, D] and [B, D] to [B, N, D]."""
        updated = self.by_expression(operands, expression.unsqueeze(1))
        if self.by_question is not None:
            updated = self.by_question(updated, question.unsqueeze(1))
        return self.norm(operands + updated if self.residual else updated)
