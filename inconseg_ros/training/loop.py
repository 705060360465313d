"""The training loop: mixed precision, several processes, logs and resuming."""

import csv
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from inconseg_ros.errors import InconsegError
from inconseg_ros.recordings.pictures import write_picture
from inconseg_ros.sensing.arrays import Colour
from inconseg_ros.training.checkpoints import Checkpoint

Batch = dict[str, Tensor]
CHECKPOINT = "checkpoint.pt"


class Task(nn.Module, ABC):
    encoder_rate = 0.3  # of the learning rate

    def __init__(self) -> None:
        super().__init__()
        self._frozen: list[nn.Module] = []

    def freeze(self, module: nn.Module) -> None:
        """Keeps its weights, and its normalisation's statistics too."""
        self._frozen.append(module.requires_grad_(False))

    def unfrozen_parameters(self) -> list[nn.Parameter]:
        """The optimiser's. A checkpoint lists them by position, so they must not change."""
        frozen = {parameter for module in self._frozen for parameter in module.parameters()}
        return [parameter for parameter in self.parameters() if parameter not in frozen]

    def train(self, mode: bool = True) -> "Task":
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    @abstractmethod
    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """The terms of the loss, which are summed."""

    @abstractmethod
    def preview(self, batch: Batch) -> Colour:
        """A picture of the answers on a batch."""

    @abstractmethod
    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        """Those that learn at `encoder_rate`."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int  # for each process
    learning_rate: float

    def rate(self, step: int) -> float:
        warm_up = min(1, (step + 1) / min(150, self.steps / 10))
        return self.learning_rate * warm_up * (1 + math.cos(math.pi * step / self.steps)) / 2


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]  # plain values that must not change for the run to resume
    workers: int = 0
    checkpoint_every: int = 200
    progress: Callable[[range], Iterable[int]] = iter


def make_accelerator() -> Accelerator:
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Accelerator(mixed_precision="bf16" if native else "fp16")
    native = torch.cpu._is_avx512_bf16_supported()
    return Accelerator(cpu=True, mixed_precision="bf16" if native else "no")


def fit(
    task: Task, samples: Dataset, schedule: Schedule, run: Run, accelerator: Accelerator
) -> None:
    task.to(accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(task)
    checkpoint = Checkpoint(run.folder / CHECKPOINT, run.settings | asdict(schedule))
    done = checkpoint.restore(task, optimiser)
    run.folder.mkdir(parents=True, exist_ok=True)
    wrapped, stepper = accelerator.prepare(task.train(), optimiser)
    steps = range(done, schedule.steps)
    batches = _batches(samples, steps, schedule.batch_size, run.workers, accelerator)
    rows = []
    shown = run.progress(steps) if accelerator.is_main_process else steps
    for step, batch in zip(shown, batches, strict=True):
        for group in optimiser.param_groups:
            group["lr"] = group["share"] * schedule.rate(step)
        losses = wrapped(batch)
        accelerator.backward(sum(losses.values()))
        accelerator.clip_grad_norm_(task.parameters(), 5.0)
        stepper.step()
        stepper.zero_grad()
        rows.append({"step": step + 1} | {name: loss.detach() for name, loss in losses.items()})
        if (step + 1) % run.checkpoint_every == 0 or step + 1 == schedule.steps:
            if not all(parameter.isfinite().all() for parameter in task.parameters()):
                raise InconsegError(f"training diverged by step {step + 1}: lower --learning-rate")
            if accelerator.is_main_process:
                checkpoint.save(step + 1, task, optimiser)
                _log(rows, run.folder / "curves.csv")
                with torch.no_grad():
                    picture = task.eval().preview(batch)
                write_picture(run.folder / "samples" / f"{step + 1:06}.jpg", picture)
                task.train()
            rows = []
    accelerator.wait_for_everyone()


def _optimiser(task: Task) -> torch.optim.Optimizer:
    slow = set(task.pretrained_parameters())
    learning = task.unfrozen_parameters()
    groups = [
        {"params": [each for each in learning if each not in slow], "share": 1.0},
        {"params": [each for each in learning if each in slow], "share": task.encoder_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=0.02, foreach=True)


def _batches(
    samples: Dataset, steps: range, batch_size: int, workers: int, accelerator: Accelerator
) -> Iterator[Batch]:
    processes = accelerator.num_processes
    first, last = (step * batch_size * processes for step in (steps.start, steps.stop))
    indices = range(first + accelerator.process_index, last, processes)
    pinned = accelerator.device.type == "cuda"
    for batch in DataLoader(
        samples, batch_size, sampler=indices, num_workers=workers, pin_memory=pinned
    ):
        yield {key: value.to(accelerator.device, non_blocking=True) for key, value in batch.items()}


def _log(rows: list[dict[str, Any]], path: Path) -> None:
    with path.open("a", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        if stream.tell() == 0:
            writer.writeheader()
        writer.writerows({key: f"{float(value):.7g}" for key, value in row.items()} for row in rows)
