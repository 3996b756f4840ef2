"""How gradients become updates: which optimiser has which weights, and at what rate."""

from collections.abc import Mapping

import torch

from ..modeling import MwpModel
from .recipe import Recipe


def rate_factor(update: int, total: int, warmup: float) -> float:
    """Linear warm-up, then linear decay to zero."""
    rising = max(1.0, warmup * total)
    return min((update + 1) / rising, (total - update) / max(1.0, total - rising), 1.0)


def _hidden_matrices(encoder: torch.nn.Module) -> list[torch.nn.Parameter]:
    tables = {module.weight for module in encoder.modules() if isinstance(module, torch.nn.Embedding)}
    return [p for p in encoder.parameters() if p.requires_grad and p.dim() == 2 and p not in tables]


class Optimizer:
    """AdamW, with a peak rate each for encoder and decoder, and no decay of biases and norms.

    If the recipe asks for Muon, that takes over the encoder's hidden matrices.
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

    def step(self, factor: float = 1.0) -> None:
        """Updates the weights at `factor` times the peak rates."""
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = group["peak_lr"] * factor
            part.step()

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
        }

    def load_state_dict(self, tensors: Mapping[str, torch.Tensor]) -> None:
        weights = self._weights()
        for key, tensor in tensors.items():
            number, name = key.split("/")
            part, p = weights[int(number)]
            part.state[p][name] = tensor.to(p.device)
