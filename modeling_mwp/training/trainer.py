"""The training loop."""

import json
import logging
import math
import random
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.tracking import get_available_trackers
from accelerate.utils import DistributedDataParallelKwargs, GradientAccumulationPlugin, gather_object
from tqdm import tqdm

from ..atomic import staging
from ..checkpoints import quiet, save_pretrained, write_json
from ..data.sources import Rows, Sources
from ..errors import MwpError
from ..evaluation.metrics import is_right
from ..evaluation.provenance import commit, hardware, has_bf16
from ..modeling import TARGETS
from ..processing import to_tensors
from ..reading.language import detect_language
from ..solving.locating import TRAINING_NAME, locate, read_json
from .building import build, encoder_licence
from .calibration import fit_calibration
from .cpu import side_by_side, tune_for_training
from .examples import LabelledProblem, digest
from .halfway import Halfway, is_clearly_worse
from .mixture import REHEARSED, Mixture, load_sources
from .optimizing import Optimizer, rate_factor, round_factor
from .recipe import Recipe, Round
from .snapshot import SNAPSHOT_NAME, Progress, load_snapshot, save_snapshot
from .teacher import Teacher

LOG_EVERY = 20
LEAST_TO_CALIBRATE = 300  # answers. With fewer, a fine-tuned model keeps the calibration that it came with

Outcomes = list[tuple[float | None, bool]]  # each problem's uncalibrated confidence, and whether its answer is right

logger = logging.getLogger(__name__)


def _marks(outcomes: dict[str, Outcomes]) -> list[bool]:
    return [right for found in outcomes.values() for _, right in found]


def _languages(recipe: Recipe, train: dict[str, Rows]) -> list[str]:
    """Those of at least a twentieth of any one source."""
    found = {"en"} if recipe.generated else set()
    for rows in train.values():
        sample = [detect_language(row["problem"]) for row in rows[:: max(1, len(rows) // 200)]]
        found |= {code for code in set(sample) if sample.count(code) * 20 >= len(sample)}
    return sorted(found)


class Run:
    """One training run. Its folder holds the best checkpoint so far by validation accuracy, calibrated."""

    def __init__(self, recipe: Recipe, sources: Sources, folder: Path, resume: bool, trackers: list[str]) -> None:
        if folder.exists() and not folder.is_dir():
            raise MwpError(f"the output folder {folder} is a file")
        if not resume and any((folder / name).exists() for name in (SNAPSHOT_NAME, "config.json")):
            raise MwpError(f"{folder} already holds a run or a model: add --resume, or choose another --output-dir")
        installed = [str(tracker) for tracker in get_available_trackers()]
        if missing := [name for name in trackers if name not in installed]:  # accelerate would skip them silently
            raise MwpError(f"the tracker {missing[0]!r} is not installed; installed: {', '.join(installed) or 'none'}")
        self.recipe, self.folder = recipe, folder
        tune_for_training()
        bf16 = recipe.precision == "bf16" or (recipe.precision == "auto" and has_bf16())
        self.accelerator = accelerator = Accelerator(
            cpu=torch.backends.mps.is_available(),  # Apple GPUs have no float64
            mixed_precision="bf16" if bf16 else "no",
            gradient_accumulation_plugin=GradientAccumulationPlugin(num_steps=1),  # `_update` weighs its own passes
            log_with=list(trackers) or None,
            project_dir=folder / "logs",
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        if not accelerator.is_main_process:
            logging.getLogger("modeling_mwp").setLevel(logging.ERROR)
        with accelerator.main_process_first(), quiet():
            train, self.validation = load_sources(recipe, sources)
            self.teacher = None if recipe.teacher is None else Teacher(recipe.teacher)
            torch.manual_seed(recipe.seed)
            self.model, self.processor = build(recipe, recipe.languages or _languages(recipe, train), self.teacher)
            self.mixture = Mixture(recipe, train, sources, self.processor)
        if bf16 and accelerator.device.type == "cpu":
            self.model.set_attn_implementation("eager")  # the fused kernel's backward pass is slow there
        if accelerator.device.type == "cuda":
            torch.backends.cuda.enable_cudnn_sdp(False)  # slow when the batches keep changing shape
        self.total = min(self.mixture.starts[-1], recipe.max_updates or 2**62)
        self.optimizer = Optimizer(self.model.to(accelerator.device), recipe)
        self.halfway = Halfway(self.model) if any(self.mixture.rehearsed) else None

        validation = digest(repr(self.validation))
        data = [digest(one + validation) for one in self.mixture.digests]
        identity = json.loads(json.dumps({**asdict(recipe), "data": data}))
        del identity["checkpoint_minutes"], identity["side_by_side"]
        self.progress = Progress(identity)
        if resume and (folder / SNAPSHOT_NAME).exists():
            self.progress = load_snapshot(folder, self.model, self.optimizer, identity)
            logger.info("resuming after update %d of %d", self.progress.update, self.total)
        elif (folder / "config.json").exists():
            raise MwpError(f"{folder} holds a model but no {SNAPSHOT_NAME} to resume from")
        self.wrapped = accelerator.prepare(self.model)
        is_one_cpu = accelerator.device.type == "cpu" and accelerator.num_processes == 1
        self.passes: Any = side_by_side().map if recipe.side_by_side and is_one_cpu else map
        self.origin = {"commit": commit(), "hardware": hardware(), "processes": accelerator.num_processes}
        self.encoder_licence = encoder_licence(recipe.encoder) if recipe.start_from is None else None
        start = locate(name) / TRAINING_NAME if (name := recipe.start_from or recipe.teacher) else None
        self.earlier = read_json(start) if start is not None and start.exists() else None
        self.inherited = recipe.start_from and read_json(locate(recipe.start_from) / "config.json").get("calibration")
        folder.mkdir(parents=True, exist_ok=True)
        accelerator.init_trackers(recipe.name, {key: str(value) for key, value in identity.items()})

    def _batches(self) -> Iterator[list[LabelledProblem]]:
        while self.progress.update < self.total:
            epoch, done, _ = self.mixture.place(self.progress.update)
            yield from self.mixture.batches(epoch)[done : done + self.total - self.progress.update]

    def _update(self, batch: list[LabelledProblem]) -> torch.Tensor:
        """The processes share each batch, so `batch_size` means the same however many there are."""
        accelerator, recipe, update = self.accelerator, self.recipe, self.progress.update
        rng = random.Random(f"{recipe.seed} update {update}")
        torch.manual_seed(rng.randrange(2**62) + accelerator.process_index)
        labelled = [(example.features, rng.choice(example.labels), example.form) for example in batch]
        imitation = Round(**recipe.rounds[self.mixture.place(update)[0]]).imitation if recipe.rounds else 0.0
        pieces = accelerator.num_processes * recipe.accumulate

        def take_pass(piece: int) -> torch.Tensor:
            mine = labelled[piece::pieces]  # an empty piece still takes a pass, which the other processes wait for
            inputs = self.processor.featurizer.collate(*zip(*(mine or labelled[:1]), strict=True))
            inputs = {name: one for name, one in inputs.items() if imitation < 1 or name not in TARGETS}
            loss = (output := self.wrapped(**to_tensors(inputs, accelerator.device))).loss
            if self.teacher is not None and imitation:
                with accelerator.autocast():
                    apart = self.teacher.loss([one.problem for one in batch[piece::pieces] or batch[:1]], output)
                loss = apart if loss is None else loss + imitation * (apart - loss)
            loss = loss * (len(mine) * accelerator.num_processes / len(batch))
            accelerator.backward(loss)
            return loss.detach()

        losses = list(self.passes(take_pass, range(accelerator.process_index, pieces, accelerator.num_processes)))
        accelerator.clip_grad_norm_(self.model.parameters(), recipe.clip)
        if recipe.rounds:
            self.optimizer.step(round_factor(recipe, *self.mixture.place(update)))
        else:
            self.optimizer.step(rate_factor(update, self.total, recipe.warmup))
        self.optimizer.update_average(update)
        self.optimizer.zero_grad()
        return torch.stack(losses).sum()

    def _outcomes(self, rows: Rows) -> Outcomes:
        mine = rows[self.accelerator.process_index :: self.accelerator.num_processes]
        reference = self.accelerator.device.type != "cpu" or self.recipe.track == "paper"
        solutions = self.model.eval().solver(self.processor, reference).solve([row["problem"] for row in mine])
        self.model.train()
        pairs = zip(solutions, mine, strict=True)
        return gather_object([(found.confidence, is_right(found, row)) for found, row in pairs])

    def _validate(self) -> None:
        def by_source() -> dict[str, Outcomes]:
            return {name: self._outcomes(rows) for name, rows in self.validation.items()}

        with self.optimizer.averaged():
            outcomes = by_source()
            if self.halfway is not None:
                with self.halfway.taken():
                    if not is_clearly_worse(_marks(cautious := by_source()), _marks(outcomes)):
                        self._keep_if_best(cautious, halfway=True)
                        return
            self._keep_if_best(outcomes)

    def _keep_if_best(self, outcomes: dict[str, Outcomes], **remarks: bool) -> None:
        accuracies = {name: fmean(right for _, right in found) for name, found in outcomes.items()}
        entry: dict[str, Any] = {
            "update": self.progress.update,
            "epoch": self.progress.epochs,
            "accuracy": fmean(accuracies.values()),
            "by_source": accuracies,
            **remarks,
        }
        if all(entry["accuracy"] >= earlier["accuracy"] for earlier in self.progress.history):
            # Written mathematics has a confidence of 1, in which the model had no part.
            answered = [(p, right) for found in outcomes.values() for p, right in found if p is not None and p < 1]
            entry["calibration"] = fit_calibration([p for p, _ in answered], [right for _, right in answered])
            if self.inherited and len(answered) < LEAST_TO_CALIBRATE:
                entry["calibration"] = self.inherited
            if self.accelerator.is_main_process:
                self.model.config.calibration = entry["calibration"]
                save_pretrained(self.model, self.processor, self.folder)
                self.model.config.calibration = [1.0, 0.0]
        self.progress.history.append(entry)
        self.accelerator.log({f"validation/{name}": value for name, value in accuracies.items()}, self.progress.update)
        logger.info("update %d: %s", entry["update"], ", ".join(f"{k} {v:.1%}" for k, v in accuracies.items()))

    def _write_record(self) -> None:
        chosen = [entry for entry in self.progress.history if "calibration" in entry][-1]
        begun = {name for mixture in self.recipe.mixtures[: math.ceil(self.progress.epochs)] for name in mixture}
        record = {
            "recipe": self.recipe.name,
            "track": self.recipe.track,
            "seed": self.recipe.seed,
            **self.origin,
            "settings": asdict(self.recipe),
            "encoder_licence": self.encoder_licence,
            "parameters": self.model.num_parameters(),
            "epochs": self.progress.epochs,
            "train_minutes": round(self.progress.seconds / 60, 1),
            "validation_accuracy": chosen["accuracy"],
            "sources": {name: report for name, report in self.mixture.report.items() if name in {*begun, REHEARSED}},
            "history": self.progress.history,
            "earlier": self.earlier,
        }
        with staging(self.folder) as drafts:
            write_json(drafts / TRAINING_NAME, record)

    def finish(self) -> None:
        """Validates the snapshot's model, and keeps it if it is the best. The run can still be resumed."""
        if not self.progress.update:
            raise MwpError(f"{self.folder} holds no update to finish with")
        if all(entry["update"] != self.progress.update for entry in self.progress.history):
            self._validate()
        if self.accelerator.is_main_process:
            self._write_record()
            save_snapshot(self.folder, self.model, self.optimizer, self.progress)
        logger.info("the best model is in %s", self.folder)
        self.accelerator.end_training()

    def train(self) -> None:
        progress, main = self.progress, self.accelerator.is_main_process
        started = time.monotonic() - progress.seconds
        saved_at = progress.seconds
        losses = []
        if main and not progress.update:  # so that the folder can be resumed from the moment it holds anything
            save_snapshot(self.folder, self.model, self.optimizer, progress)
        self.model.train()
        with tqdm(total=self.total, initial=progress.update, disable=not main, unit="update", mininterval=1) as bar:
            for batch in self._batches():
                losses.append(self._update(batch))
                progress.update += 1
                epoch, done, updates = self.mixture.place(progress.update)
                progress.epochs = epoch + done / updates
                bar.update()
                last = progress.update == self.total
                if last or progress.update % LOG_EVERY == 0:
                    loss, losses = torch.stack(losses).mean(), []
                    if not self.accelerator.reduce(loss).isfinite():
                        raise MwpError(f"the loss is not finite at update {progress.update}: lower the learning rates")
                    bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
                    self.accelerator.log({"train/loss": loss.item()}, progress.update)
                validating = last or progress.epochs % self.recipe.validate_every == 0
                if validating:
                    self._validate()
                progress.seconds = time.monotonic() - started
                if main and validating:
                    self._write_record()
                due = progress.seconds - saved_at >= 60 * self.recipe.checkpoint_minutes
                if main and (last or due or (self.recipe.rounds and not done)):
                    save_snapshot(self.folder, self.model, self.optimizer, progress)
                    saved_at = progress.seconds
        logger.info("the best model is in %s", self.folder)
        self.accelerator.end_training()
