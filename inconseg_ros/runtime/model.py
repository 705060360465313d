"""Finds, checks and writes model folders."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic import ValidationError

from inconseg_ros.errors import InconsegError, first_fault
from inconseg_ros.paths import data_folder
from inconseg_ros.runtime.manifest import FORMAT, Manifest
from inconseg_ros.sensing.arrays import Array

DEFAULT_MODEL = "fast"
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
SEGMENTER = "segmenter"  # a graph's name: NAME.onnx, with its answer in NAME.reference.npz


@dataclass(frozen=True)
class Model:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, model: str | Path | None = None) -> "Model":
        """`model` is a folder, or the name of a bundled model."""
        folder = _locate(model)
        path = folder / MANIFEST
        try:
            fields = json.loads(path.read_bytes())
            if isinstance(fields, dict) and fields.get("format", FORMAT) != FORMAT:
                raise InconsegError(
                    f"{path} has format {fields['format']} and this release reads {FORMAT}: "
                    "upgrade inconseg_ros"
                )
            return cls(folder, Manifest.model_validate(fields))
        except ValidationError as error:
            raise InconsegError(f"{path} is damaged: {first_fault(error)}") from error
        except (OSError, ValueError) as error:
            raise InconsegError(f"{path} is damaged ({error}): copy the model again") from error

    @property
    def name(self) -> str:
        return self.folder.name

    def has(self, name: str) -> bool:
        return name in self.manifest.checksums

    def file(self, name: str) -> Path:
        """The path of one of the model's files, once it is known to be whole."""
        path = self.folder / name
        if not (self.has(name) and path.is_file()):
            raise InconsegError(f"{path} is missing: copy the model again")
        if _checksum(path) != self.manifest.checksums[name]:
            raise InconsegError(f"{path} is damaged (its checksum differs): copy the model again")
        return path

    def copy_files(self, draft: Path) -> None:
        for name in self.manifest.checksums:
            shutil.copyfile(self.file(name), draft / name)

    def reference(self, graph: str) -> dict[str, Array]:
        """A graph's inputs on a reference frame, and its outputs in fp32, by name."""
        with np.load(self.file(f"{graph}.reference.npz"), allow_pickle=False) as stored:
            return dict(stored)


def _locate(model: str | Path | None) -> Path:
    bundled = {
        path.parent.name: path.parent for path in data_folder("models").glob(f"*/{MANIFEST}")
    }
    folder = Path(model or DEFAULT_MODEL).expanduser()
    if model and (folder / MANIFEST).is_file():
        return folder.resolve()
    if (name := str(model or DEFAULT_MODEL)) in bundled:
        return bundled[name]
    if folder.suffix in (".pth", ".pt"):
        raise InconsegError(f"{folder} is a checkpoint: convert it with `inconseg import`")
    raise InconsegError(
        f"{folder} is not a model: give a folder that holds {MANIFEST}, "
        f"or one of the bundled models ({', '.join(sorted(bundled)) or 'none is installed'})"
    )


def _checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def check_destination(folder: Path, overwrite: bool) -> None:
    if file := next((each for each in folder.parents if each.is_file()), None):
        raise InconsegError(f"{file} is a file, so it cannot hold {folder}: choose another --out")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / MANIFEST).is_file():
        raise InconsegError(f"{folder} exists and is not a model: choose another --out")
    if not overwrite:
        raise InconsegError(f"{folder} holds a model: choose another --out, or pass --overwrite")


@contextmanager
def writing_model(folder: Path, manifest: Manifest, overwrite: bool = False) -> Iterator[Path]:
    """Yields a draft folder to fill, which takes the place of `folder` once it is complete."""
    folder = folder.resolve()
    check_destination(folder, overwrite)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        yield draft
        checksums = {path.name: _checksum(path) for path in sorted(draft.iterdir())}
        sealed = manifest.model_copy(update={"checksums": checksums})
        (draft / MANIFEST).write_text(sealed.model_dump_json(indent=2) + "\n")
        if folder.exists():
            _keep_users_files(folder, draft)
            folder.rename(Path(scratch, "replaced"))
        draft.rename(folder)


def _keep_users_files(old: Path, draft: Path) -> None:
    """Whatever was put beside a model outlives its replacement."""
    ours = {path.name for path in draft.iterdir()}
    with suppress(InconsegError):  # a damaged model can be replaced too
        ours |= set(Model.open(old).manifest.checksums)
    shutil.copytree(
        old, draft, True, lambda place, _: ours if Path(place) == old else (), dirs_exist_ok=True
    )
