"""Teacher forcing and the losses (section 4.3).

`labels` is [B, T, A, 3]: for each step, the correct candidates (operator, left, right), of which the first is the
one taken. Padding is negative, and a problem with no steps is one that cannot be answered. A step on a list has its
operands in `members` [B, T, N], and the first of them as left and right.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from .context import OPEN
from .decoder import Decoder, Scores, State, Taught

NEVER = -1e30  # in place of minus infinity, whose gradients are NaN
# The followed step's own share of the loss. Without it the model can settle on a step whose sequel it never sees.
FOLLOWED_SHARE = 0.1
NEGLIGIBLE = 1e-7  # a probability that float32 can barely tell from 0 beside 1
MANY_OPERANDS = 16  # from here on, finding the candidates that matter costs a CPU less than differentiating them all


def _stack(states: list[State]) -> State:
    """Joins the rows of states that have different numbers of operands. The scorer needs no text."""

    def join(tensors: tuple[Tensor, ...]) -> Tensor:
        width = tensors[-1].shape[1]
        return torch.cat([functional.pad(t, [0, 0] * (t.dim() - 2) + [0, width - t.shape[1]]) for t in tensors])

    return State(*map(join, zip(*(state._replace(text=state.text[:, :0]) for state in states), strict=True)))


@torch.no_grad()
def _contenders(decoder: Decoder, state: State, gold: Tensor, taught: Taught) -> Tensor | None:
    """[R, O, N, N]: the correct candidates and the few others that move the loss. None if all are to be scored.

    With dropout the pass that finds them would not be the pass that is trained.
    """
    settings = decoder.settings
    if settings.kept_operands or settings.decoder_dropout or state.vectors.shape[1] < MANY_OPERANDS or not gold.is_cpu:
        return None
    logits = decoder.score(state, taught).logits
    torch.clear_autocast_cache()  # weights that were cast without a gradient must not be used again
    flat = logits.flatten(1)
    least = flat.amax(1) if settings.loss == "margin" else flat.logsumexp(1) + math.log(NEGLIGIBLE)
    among = ~(logits.amax(-1) < least[:, None, None, None])  # a NaN stays in, and shows in the loss
    among[torch.arange(len(gold))[:, None], *gold.clamp(min=0).unbind(-1)] = True
    among[:, decoder.pair_count :] = True
    return among


def teacher_force(
    decoder: Decoder, state: State, labels: Tensor, members: Tensor | None = None
) -> tuple[Scores, Tensor, Tensor, Taught]:
    """Scores with one row for each gold step, those rows' labels [R, A, 3], whether each is last [R], and the steps.

    The loop only follows the gold steps; the candidates of all steps are then scored in one call.
    """
    lengths, order = (labels[:, :, 0, 0] >= 0).sum(1).sort(descending=True, stable=True)
    steps = torch.arange(labels.shape[1], device=labels.device)
    unfinished = [count for count in (lengths > steps[:, None]).sum(1).tolist() if count]
    width = state.vectors.shape[1]
    members = labels.new_zeros(*labels.shape[:2], width + len(steps)) if members is None else members
    labels, members = labels[order], members[order]

    states = [state.select(order[: unfinished[0]])]
    for step, count in enumerate(unfinished[1:]):
        taken = Taught(labels[:count, step, 0], members[:count, step, : width + step])
        states.append(decoder.advance(states[-1].select(slice(count)), taken))

    gold, listed = (
        torch.cat([one[:count, step] for step, count in enumerate(unfinished)]) for one in (labels, members)
    )
    last = torch.cat([lengths[:count] == step + 1 for step, count in enumerate(unfinished)])
    stacked = _stack(states)
    taught = Taught(gold[:, 0], listed[:, : stacked.vectors.shape[1]])
    among = _contenders(decoder, stacked, gold, taught) if stacked.vectors.requires_grad else None
    return decoder.score(stacked, taught, among), gold, last, taught


def gold_logits(scores: Scores, gold: Tensor, last: Tensor) -> Tensor:
    """[R, A]: the logit of each correct candidate, or `NEVER` at padding and where pruning removed an operand."""
    matches = gold[:, :, 1:, None] == scores.kept[:, None, None]  # [R, A, 2, K]
    on_pair = gold[..., :1] < scores.logits.shape[1] - (scores.lists.logits.shape[1] if scores.lists else 0)
    left, right = (matches.long().argmax(-1) * on_pair).unbind(-1)
    rows = torch.arange(len(gold), device=gold.device)[:, None]
    stop = last[:, None] * (scores.logits.shape[-1] - 1)
    logits = scores.logits[rows, gold[..., 0].clamp(min=0), left, right, stop]
    return logits.clamp(min=NEVER).masked_fill(~matches.any(-1).all(-1), NEVER)


def _pruning_loss(var: Tensor, gold: Tensor) -> Tensor:
    """Teaches `var` alone to rank a correct pair's operands first, as pruning needs."""
    pairs = var.log_softmax(1).gather(1, gold[..., 1:].clamp(min=0).flatten(1)).view(len(var), -1, 2).mean(-1)
    return -pairs.masked_fill(gold[..., 0] < 0, NEVER).logsumexp(1)


def _membership_loss(logits: Tensor, op: Tensor, members: Tensor) -> Tensor:
    """For the rows whose `op`, counted from the first list operator, is not negative."""
    rows = (op >= 0).nonzero()[:, 0]
    return functional.binary_cross_entropy_with_logits(logits[rows, op[rows]], members[rows].float(), reduction="sum")


def _gate_loss(gates: Tensor, labels: Tensor) -> Tensor:
    needed = (labels[:, :, 0, :1] == torch.arange(gates.shape[1], device=gates.device)).any(1)
    losses = functional.binary_cross_entropy_with_logits(gates, needed.float(), reduction="none")
    return (losses * (gates != OPEN)).sum()


def training_loss(decoder: Decoder, state: State, labels: Tensor, members: Tensor | None = None) -> Tensor:
    """The sum over steps, averaged over problems."""
    answerable = labels[:, 0, 0, 0] >= 0
    total = state.vectors.sum().float() * 0  # a batch with nothing to learn still has a gradient
    if answerable.any():
        scores, gold, last, taught = teacher_force(decoder, state, labels, members)
        logits, correct = scores.logits.flatten(1), gold_logits(scores, gold, last)
        if decoder.settings.loss == "margin":  # equation 8
            steps = logits.amax(1) - correct.amax(1)
        else:
            steps = logits.logsumexp(1) - torch.lerp(correct.logsumexp(1), correct[:, 0], FOLLOWED_SHARE)
        total = (steps * (correct[:, 0] > NEVER)).sum()  # past 14 digits, float64 can rule a gold step out
        if decoder.settings.kept_operands is not None:
            total = total + 0.3 * (_pruning_loss(scores.var, gold) * (gold[:, 0, 0] < decoder.pair_count)).sum()
        if scores.lists is not None:
            total = total + _membership_loss(scores.lists.logits, gold[:, 0, 0] - decoder.pair_count, taught.members)
        if decoder.gates is not None:
            total = total + 0.5 * _gate_loss(state.gates[answerable], labels[answerable])
    if decoder.answerable is not None:
        logit = decoder.answerable(state.question)[:, 0].float()
        total = total + functional.binary_cross_entropy_with_logits(logit, answerable.float(), reduction="sum")
    return total / len(labels)
