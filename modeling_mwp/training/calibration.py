"""Fitting the model's confidence to how often it is right on validation data."""

from collections.abc import Sequence

import torch

from ..solving.search import log_odds


def fit_calibration(probabilities: Sequence[float], correct: Sequence[bool]) -> list[float]:
    """Slope and shift of Platt scaling. A weak pull towards (1, 0) keeps a tiny validation set from extremes."""
    odds = torch.tensor([log_odds(probability) for probability in probabilities], dtype=torch.float64)
    targets = torch.tensor(correct, dtype=torch.float64)
    free = torch.zeros(2, dtype=torch.float64, requires_grad=True)  # the slope's logarithm, and the shift
    optimizer = torch.optim.LBFGS([free], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = free[0].exp() * odds + free[1]
        total = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        total = total + free.square().sum() / 2
        total.backward()
        return total

    optimizer.step(loss)
    return [round(free[0].exp().item(), 4), round(free[1].item(), 4)]
