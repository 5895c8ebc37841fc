"""The files of a model folder: `model.json` and one safetensors file. Nothing in them is code."""

import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
from filelock import FileLock
from torch import Tensor

from owlembed.support.errors import ModelError
from owlembed.support.files import replacing, write_text

FORMAT, VERSION = "owlembed-model", 4
INDEX, CHECKPOINTS = "model.json", "checkpoint-*.safetensors"
_WEIGHTS, _LOCK = "weights-????????.safetensors", ".model.lock"
# Our own files are named one by one, since the folder may hold the user's too.
_GITIGNORE = "".join(f"/{name}\n" for name in (INDEX, _WEIGHTS, CHECKPOINTS, _LOCK, ".gitignore"))

Index = dict[str, Any]
Tensors = dict[str, Tensor]


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def unprefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def _checksum(data: bytes | memoryview) -> str:
    return f"{zlib.crc32(data):08x}"


def _index_checksum(index: Index) -> str:
    return _checksum(json.dumps(index, sort_keys=True).encode())


def _weights_file(folder: Path, checksum: str) -> Path:
    return folder / f"weights-{checksum}.safetensors"


def _is_whole(weights: Path, checksum: str) -> bool:
    return weights.stat().st_size > 0 and _checksum(np.memmap(weights, mode="r").data) == checksum


def holds_model(folder: Path) -> bool:
    """Whether a model was saved here. An interrupted first run leaves only checkpoints."""
    return folder.is_file() or (folder / INDEX).exists() or any(folder.glob(_WEIGHTS))


def make_folder(folder: Path) -> None:
    """With a .gitignore: a model is large, and can be made again."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".gitignore").exists():
        write_text(folder / ".gitignore", _GITIGNORE)


def _read_index(folder: Path, content: bytes) -> Index:
    index = json.loads(content)
    if index["format"] == FORMAT and index["version"] > VERSION:
        raise ModelError(f"{folder} has format version {index['version']}; upgrade owlembed to open it")
    if index.pop("checksum") != _index_checksum(index):
        raise ValueError(f"{INDEX} was changed")
    index["concepts"] = [name if isinstance(name, str) else tuple(name) for name in index["concepts"]]
    return index


def check_destination(folder: Path, may_replace: Callable[[Index], bool]) -> None:
    """Refuse a place where saving would destroy anything but a damaged model, or one we `may_replace`."""
    not_a_model = ModelError(f"{folder} exists and is not an owlembed model; choose another folder")
    if folder.is_file():
        raise not_a_model
    if not (folder / INDEX).exists():
        return
    content = (folder / INDEX).read_bytes()
    if FORMAT.encode() not in content[:100] and not any(folder.glob(_WEIGHTS)):
        raise not_a_model
    try:
        index = _read_index(folder, content)
    except (ValueError, KeyError, TypeError):
        return
    if not may_replace(index):
        raise ModelError(
            f"{folder} holds the model of another ontology; choose another folder with -o, or delete that one"
        )


def write_folder(folder: Path, index: Index, tensors: Tensors, may_replace: Callable[[Index], bool]) -> None:
    """The index is renamed into place last, so an earlier model stays whole until then."""
    data = safetensors.torch.save({name: tensor.contiguous() for name, tensor in tensors.items()})
    checksum = _checksum(data)
    weights = _weights_file(folder, checksum)
    index = {"format": FORMAT, "version": VERSION, "weights": checksum} | index
    if not (folder / _LOCK).exists():
        check_destination(folder, may_replace)  # before anything is put into a folder that may not be ours
    make_folder(folder)
    with FileLock(folder / _LOCK):
        check_destination(folder, may_replace)
        # An open model maps its weights, and Windows lets no mapped file be replaced or deleted. So weights
        # that are there already stay, and stale ones may have to wait for the next save.
        if not (weights.exists() and _is_whole(weights, checksum)):
            with replacing(weights) as draft:
                draft.write_bytes(data)
        write_text(folder / INDEX, json.dumps(index | {"checksum": _index_checksum(index)}, indent=1))
        for stale in set(folder.glob(_WEIGHTS)) - {weights}:
            with suppress(PermissionError):
                stale.unlink()


def _read(folder: Path) -> tuple[Index, Tensors]:
    """It takes no lock, so that a read-only folder opens. If a save overtakes it, it starts again."""
    while True:
        content = (folder / INDEX).read_bytes()
        index = _read_index(folder, content)
        weights = _weights_file(folder, index["weights"])
        try:
            if not _is_whole(weights, index["weights"]):
                raise ValueError("the weights were changed or cut short")
            return index, safetensors.torch.load_file(weights)
        except (FileNotFoundError, RuntimeError):  # torch's word for a file that is gone
            if (folder / INDEX).read_bytes() == content:
                raise


def read_folder(folder: Path) -> tuple[Index, Tensors]:
    if not folder.is_dir():
        raise ModelError(f"there is no model folder at {folder}; `owlembed train` makes one")
    try:
        return _read(folder)
    except (json.JSONDecodeError, KeyError, TypeError):
        cause = f"{INDEX} is malformed"
    except (OSError, ValueError) as problem:
        cause = str(problem)
    raise ModelError(f"the model in {folder} is damaged ({cause}); run `owlembed train` again")
