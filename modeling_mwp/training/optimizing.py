"""How gradients become updates: which optimiser has which weights, and at what rate."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch

from ..modeling import MwpModel
from .recipe import Recipe, Round


def rate_factor(update: int, total: int, warmup: float) -> float:
    """Linear warm-up, then linear decay to zero."""
    rising = max(1.0, warmup * total)
    return min((update + 1) / rising, (total - update) / max(1.0, total - rising), 1.0)


def round_factor(recipe: Recipe, epoch: int, done: int, updates: int) -> float:
    """A straight line through the round's two rates. A round that starts above the last one's end warms up."""
    start, end = Round(**recipe.rounds[epoch]).rate
    before = min(start, Round(**recipe.rounds[epoch - 1]).rate[1]) if epoch else 0.0
    warming = before + (start - before) * (done + 1) / max(1.0, recipe.warmup * updates)
    return min(start + (end - start) * done / updates, warming if warming < start else math.inf)


def _hidden_matrices(encoder: torch.nn.Module) -> list[torch.nn.Parameter]:
    tables = {module.weight for module in encoder.modules() if isinstance(module, torch.nn.Embedding)}
    return [p for p in encoder.parameters() if p.requires_grad and p.dim() == 2 and p not in tables]


class Optimizer:
    """AdamW, with a peak rate each for encoder and decoder, and no decay of biases and norms.

    If the recipe asks for Muon, that takes over the encoder's hidden matrices. If it asks for an average, a running
    mean of the weights is kept. That is much as good as a decayed rate, and is there whenever the run is ended.
    """

    def __init__(self, model: MwpModel, recipe: Recipe) -> None:
        model.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
        matrices = _hidden_matrices(model.encoder) if recipe.optimizer == "muon" else []
        rest = {p for p in model.parameters() if p.requires_grad} - set(matrices)
        groups = [
            {
                "params": [p for p in module.parameters() if p in rest and (p.dim() > 1) == decays],
                "peak_lr": rate,
                "weight_decay": recipe.weight_decay * decays,
            }
            for module, rate in ((model.encoder, recipe.encoder_lr), (model.decoder, recipe.decoder_lr))
            for decays in (True, False)
        ]
        self.parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, fused=True)]
        if matrices:
            group = {"params": matrices, "peak_lr": recipe.encoder_lr, "weight_decay": recipe.weight_decay}
            self.parts.append(torch.optim.Muon([group], adjust_lr_fn="match_rms_adamw"))
        self.horizon = recipe.average
        self.means = [p.detach().clone() for _, p in self._weights()] if recipe.average else []

    def step(self, factor: float = 1.0) -> None:
        """Updates the weights at `factor` times the peak rates."""
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = group["peak_lr"] * factor
            part.step()

    @torch.no_grad()
    def update_average(self, updates: int) -> None:
        """Early in a run the mean looks back over a quarter of it, so that the untrained weights are soon forgotten."""
        for mean, (_, p) in zip(self.means, self._weights(), strict=False):
            mean.lerp_(p, 1 / min(self.horizon, 1 + updates // 4))

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Inside it, the model has the mean weights, if they are kept."""

        def swap() -> None:
            for mean, (_, p) in zip(self.means, self._weights(), strict=False):
                mean.data, p.data = p.data, mean.data

        swap()
        try:
            yield
        finally:
            swap()

    def zero_grad(self) -> None:
        for part in self.parts:
            part.zero_grad()

    def _weights(self) -> list[tuple[torch.optim.Optimizer, torch.Tensor]]:
        return [(part, p) for part in self.parts for group in part.param_groups for p in group["params"]]

    def state_dict(self) -> dict[str, torch.Tensor]:
        """Flat, for safetensors. A key is a weight's number and the name of its state: `7/exp_avg`."""
        return {
            f"{number}/{name}": tensor
            for number, (part, p) in enumerate(self._weights())
            for name, tensor in part.state.get(p, {}).items()
        } | {f"{number}/mean": mean for number, mean in enumerate(self.means)}

    def load_state_dict(self, tensors: Mapping[str, torch.Tensor]) -> None:
        weights = self._weights()
        for key, tensor in tensors.items():
            number, name = key.split("/")
            part, p = weights[int(number)]
            if name == "mean":
                self.means[int(number)].copy_(tensor)
            else:
                part.state[p][name] = tensor.to(p.device)
