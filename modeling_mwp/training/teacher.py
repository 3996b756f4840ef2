"""Learning from a trained checkpoint, whatever its encoder.

The pupil starts with the teacher's decoder, and its encoder first learns to give that decoder the vectors that it is
used to. A vector for each number teaches far more than the one right step does.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..checkpoints import load_pretrained
from ..modeling import MwpModel, MwpOutput
from ..processing import to_tensors

WEIGHT = 3.0  # of the imitation's loss, which makes it about as large as that of the steps


class Teacher:
    def __init__(self, name: str) -> None:
        self.model, self.processor = load_pretrained(name)

    def lend_decoder(self, pupil: MwpModel) -> None:
        """All but the layers that the pupil alone has, or whose size follows from the encoder's."""
        own = pupil.decoder.state_dict()
        for name, weight in self.model.decoder.state_dict().items():
            if name in own and own[name].shape == weight.shape:
                own[name].copy_(weight)

    def loss(self, texts: Sequence[str], output: MwpOutput) -> Tensor:
        """How far the pupil's vectors lie from the teacher's, averaged over the problems."""
        assert output.question is not None and output.quantities is not None
        featurizer, device = self.processor.featurizer, output.question.device
        batch = featurizer.collate([featurizer.features(featurizer.read(text)) for text in texts])
        inputs = to_tensors(batch, device)
        with torch.no_grad():
            wanted = self.model.to(device)(**inputs)
        quantities = (output.quantities - wanted.quantities).square().mean(2) * (inputs["quantity_positions"] >= 0)
        return WEIGHT * (quantities.sum() + (output.question - wanted.question).square().mean(1).sum()) / len(texts)
