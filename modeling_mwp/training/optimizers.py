"""The optimizers, and the schedule of their learning rate."""

from typing import Any

import torch
from torch import Tensor

from ..modeling import MwpModel
from .recipe import Recipe

OBSERVE_EVERY = 3  # updates between two looks at the gradients' covariance
TURN_EVERY = 8 * OBSERVE_EVERY  # updates between two changes of basis


class Soap(torch.optim.Optimizer):
    """AdamW in the eigenbasis of a matrix's gradients (Vyas et al., 2024, "SOAP"), for groups with `rotate` set.

    Only a matrix's shorter side is rotated, and the basis changes seldom, so that a step costs little beside a small
    batch on a CPU.
    """

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "betas": (0.9, 0.99), "eps": 1e-8, "weight_decay": 0.0, "rotate": False})

    @staticmethod
    def _follow_basis(state: dict[str, Tensor], gradient: Tensor, step: int) -> None:
        if not step:
            state["covariance"] = gradient.T @ gradient
            state["basis"] = torch.linalg.eigh(state["covariance"].double()).eigenvectors.flip(1).float().contiguous()
        elif step % OBSERVE_EVERY == 0:
            state["covariance"].addmm_(gradient.T, gradient, beta=0.95, alpha=0.05)
        if step and (step % TURN_EVERY == 0 or step in (3, 6, 12)):  # the first basis rests on one batch alone
            # One round of power iteration keeps each axis near its old self, so its second moment still applies.
            old = state["basis"]
            stretched = state["covariance"] @ old
            order = (old * stretched).sum(0).argsort(descending=True, stable=True)
            state["basis"] = torch.linalg.qr(stretched[:, order]).Q.contiguous()
            state["mean"] = state["mean"] @ (old.T @ state["basis"])
            state["square"] = state["square"][:, order]

    def _update(self, weight: Tensor, gradient: Tensor, state: dict[str, Tensor], group: dict[str, Any]) -> None:
        if not state:
            state["step"] = torch.tensor(0.0)
            state["mean"], state["square"] = weight.new_zeros(weight.shape), weight.new_zeros(weight.shape)
        if group["rotate"]:
            self._follow_basis(state, gradient, int(state["step"]))
            gradient = gradient @ state["basis"]
        step, (first, second) = int(state["step"].add_(1)), group["betas"]
        state["mean"].lerp_(gradient, 1 - first)
        state["square"].mul_(second).addcmul_(gradient, gradient, value=1 - second)
        direction = state["mean"] / state["square"].sqrt().add_(group["eps"])
        rate = group["lr"] * (1 - second**step) ** 0.5 / (1 - first**step)
        kept = 1 - group["lr"] * group["weight_decay"]
        if group["rotate"]:
            weight.addmm_(direction, state["basis"].T, beta=kept, alpha=-rate)
        else:
            weight.mul_(kept).sub_(direction, alpha=rate)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    wide = group["rotate"] and weight.shape[1] > weight.shape[0]
                    tall = (weight.T, weight.grad.T) if wide else (weight, weight.grad)
                    self._update(*tall, self.state[weight], group)


def make_optimizer(model: MwpModel, recipe: Recipe) -> torch.optim.Optimizer:
    """With a peak rate each for encoder and decoder, and no decay of biases and norms."""
    model.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)
    soap = recipe.optimizer == "soap"
    rotated = {layer.weight for layer in model.modules() if soap and isinstance(layer, torch.nn.Linear)}
    groups = [
        {
            "params": [
                p for p in module.parameters() if p.requires_grad and (p.dim() > 1, p in rotated) == (decays, rotate)
            ],
            "peak_lr": rate,
            "weight_decay": recipe.weight_decay * decays,
            "rotate": rotate,
        }
        for module, rate in ((model.encoder, recipe.encoder_lr), (model.decoder, recipe.decoder_lr))
        for decays, rotate in ((True, False), (False, False), (True, True))
    ]
    return Soap(groups) if soap else torch.optim.AdamW(groups, fused=True)


def rate_factor(update: int, total: int, warmup: float) -> float:
    """Linear warm-up, then linear decay to zero."""
    rising = max(1.0, warmup * total)
    return min((update + 1) / rising, (total - update) / max(1.0, total - rising), 1.0)
