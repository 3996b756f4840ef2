"""The Hugging Face processor: text in, tensors out, and the model's steps back to solutions."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import BatchFeature, ProcessorMixin

from .algebra.expression import Source
from .errors import MwpError, ProblemError
from .forms import REASONS
from .reading.problem import Problem
from .remote_code import save_code
from .settings import FORMAT_VERSION, Settings, check_format
from .solving.answers import check_min_confidence, combine, make_solution
from .solving.features import Batch, Features, Featurizer, Labels
from .solving.labelling.forms import FormLabel
from .solving.search import Derivation
from .solving.solution import Solution

SHARED_SETTINGS = ("constants", "operators", "max_steps", "order_free", "constant_pairs", "units", "answer_form")


def to_tensors(arrays: Batch, device: torch.device | None = None) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array).to(device, non_blocking=True) for name, array in arrays.items()}


class MwpBatch(BatchFeature):
    """The model's inputs. `problems` and `rows` are attributes and no keys, so `model(**batch)` does not see them.

    Row `i` is text `i`'s last question. The earlier questions of all texts come after those rows.
    """

    problems: list[Problem | Solution]  # a `Solution` where the model has no say: a written sum, or an error
    rows: list[list[int]]  # of each text's questions, in order
    spans: list[Sequence[tuple[int, int]]]  # of each row's tokens

    def to(self, *args: Any, **kwargs: Any) -> "MwpBatch":
        """Only the device changes: the quantities' values stay float64, whatever the model's dtype."""
        values = self["quantity_values"]
        super().to(*args, **kwargs)
        self["quantity_values"] = values.to(self["input_ids"].device)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


def _adopt(derivation: Derivation) -> Derivation:
    """As remote code, model and processor can each import a copy of `Source`, and the two never compare equal."""
    steps = tuple((op, *(Source(**vars(one)) for one in sources)) for op, *sources in derivation.steps)
    return replace(derivation, steps=steps)


class MwpProcessor(ProcessorMixin):
    """Prepares problems for one checkpoint.

    Args:
        tokenizer: The encoder's tokenizer, with a `<quant>` token.
        settings: The fields of the model's config that labels and answers depend on.
        max_tokens: The longest problem that the encoder takes. A longer one is refused, never cut.
        languages: What the checkpoint was trained on, of "en" and "zh". Other text is refused.
        question: "asking" finds the sentence that asks; "last" takes the last one, as the paper does;
            "deleted" hides the question's words from the model, to measure how much it does without them.
    """

    def __init__(
        self,
        tokenizer: Any,
        settings: Mapping[str, Any] | None = None,
        max_tokens: int = 512,
        languages: Sequence[str] = ("en",),
        question: str = "asking",
        format_version: int = FORMAT_VERSION,
    ) -> None:
        check_format(format_version)
        shared = Settings.from_values(settings or {})
        self.settings = {name: getattr(shared, name) for name in SHARED_SETTINGS}
        self.max_tokens, self.languages, self.question = max_tokens, list(languages), question
        self.format_version = format_version
        super().__init__(tokenizer)

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> Any:
        """Also writes the code, so that the result loads without this package."""
        self.auto_map = {"AutoProcessor": "processing.MwpProcessor"}
        save_code(save_directory, "processing")
        return super().save_pretrained(save_directory, *args, **kwargs)

    @cached_property
    def featurizer(self) -> Featurizer:
        own_copy = Tokenizer.from_str(self.tokenizer.backend_tokenizer.to_str())
        return Featurizer(own_copy, Settings.from_values(self.settings), self.max_tokens, self.languages, self.question)

    def __call__(  # type: ignore[override]
        self, text: str | Sequence[str], equations: str | Sequence[str] | None = None, return_tensors: str = "pt"
    ) -> MwpBatch:
        """A padded batch, with `labels` for the written order of working if there are `equations`.

        A text that cannot be read keeps its place and gets its error from `decode`; with `equations` it raises.
        """
        if return_tensors != "pt":
            raise MwpError(f"return_tensors is {return_tensors!r}; only 'pt' is supported")
        texts = [text] if isinstance(text, str) else list(text)
        if equations is not None:
            return self._labelled(texts, [equations] if isinstance(equations, str) else equations, any_order=False)
        questions = [self.featurizer.prepare(one) for one in texts]
        prepared = [parts[-1] for parts in questions] + [part for parts in questions for part in parts[:-1]]
        pairs = [(one, self.featurizer.blank()) if isinstance(one, Solution) else one for one in prepared]
        batch = self._batch([problem for problem, _ in pairs], [features for _, features in pairs])
        later = count(len(texts))
        batch.rows = [[*islice(later, len(parts) - 1), index] for index, parts in enumerate(questions)]
        return batch

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> MwpBatch:
        """The collator for a `DataLoader` or `Trainer`, over rows with `problem`, `equation` and perhaps `display`.

        For an order-free model it draws an order of working at random, and every equivalent step counts as correct.
        """
        if any("problem" not in row or "equation" not in row for row in rows):
            raise MwpError("each row needs 'problem' and 'equation'; with Trainer, set remove_unused_columns=False")
        texts, equations, displays = ([row.get(name) for row in rows] for name in ("problem", "equation", "display"))
        return self._labelled(texts, equations, any_order=True, displays=displays)

    def _labelled(
        self, texts: Sequence[Any], equations: Sequence[Any], any_order: bool, displays: Sequence[Any] = ()
    ) -> MwpBatch:
        if len(equations) != len(texts):
            raise MwpError(f"there are {len(texts)} problems but {len(equations)} equations")
        problems, features, labels, forms = [], [], [], []
        for index, (text, equation) in enumerate(zip(texts, equations, strict=True)):
            try:
                problems.append(self.featurizer.read(text))
                features.append(self.featurizer.features(problems[-1]))
                display = displays[index] if displays else None
                has_no_answer = equation is None and display in REASONS
                orders = [[]] if has_no_answer else self.featurizer.labels(problems[-1], equation)
                forms.append(self.featurizer.form(problems[-1], equation, display))
            except ProblemError as error:
                raise ProblemError(f"problem {index} ({text!r:.60}): {error}") from None
            # Rewarding another order without ever following it would lead the model to steps it has not practised.
            labels.append(random.choice(orders) if any_order else [choices[:1] for choices in orders[0]])
        return self._batch(problems, features, labels, forms)

    def _batch(
        self,
        problems: Sequence[Problem | Solution],
        features: list[Features],
        labels: list[Labels] | None = None,
        forms: Sequence[FormLabel] = (),
    ) -> MwpBatch:
        if not problems:
            raise MwpError("there are no problems in the batch")
        batch = MwpBatch(to_tensors(self.featurizer.collate(features, labels, forms)))
        batch.problems, batch.rows = list(problems), [[row] for row in range(len(problems))]
        batch.spans = [one.spans for one in features]
        return batch

    def decode(  # type: ignore[override]
        self, generated: Sequence[Sequence[Derivation]], batch: MwpBatch, min_confidence: float = 0.0
    ) -> list[Solution]:
        """One solution for each text of `batch`, from the output of `MwpModel.generate`."""
        check_min_confidence(min_confidence)
        settings = self.featurizer.settings
        generated = [list(map(_adopt, derivations)) for derivations in getattr(generated, "sequences", generated)]
        solutions = [
            one if isinstance(one, Solution) else make_solution(one, derivations, settings, min_confidence, spans)
            for one, derivations, spans in zip(batch.problems, generated, batch.spans, strict=True)
        ]
        return [combine([solutions[row] for row in rows]) for rows in batch.rows]

    batch_decode = decode
