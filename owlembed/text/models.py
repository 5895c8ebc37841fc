"""Which text models are used, and where their files are. Only `download` uses the network."""

import hashlib
import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from owlembed.embedding.devices import choose_device
from owlembed.support.errors import ModelError
from owlembed.support.process import is_off

_INSTALL = 'install the extra with `pip install "owlembed[text]"`'
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
_OTHER_FORMATS = ["onnx/*", "openvino/*"]


@dataclass(frozen=True)
class Purpose:
    """A job that a text model does, with the model that does it unless the user names another."""

    noun: str
    variable: str
    """The environment variable that holds `off`, a name on the hub, or a folder."""
    default: str
    revision: str

    def chosen(self, name: str | None = None) -> str | None:
        """The given name, or else the variable's, or else the default. None if it is switched off."""
        name = name or os.environ.get(self.variable) or self.default
        return None if is_off(name) else name


ENCODER = Purpose(
    "sentence encoder",
    "OWLEMBED_ENCODER",
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)
ENTAILMENT = Purpose(
    "entailment model",
    "OWLEMBED_ENTAILMENT",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
)
PURPOSES = (ENCODER, ENTAILMENT)
"""What `owlembed download` fetches."""


@dataclass(frozen=True)
class ModelFiles:
    """A text model on this machine."""

    name: str
    folder: Path

    @property
    def fingerprint(self) -> str:
        """Changes when the files do, so that results of the old ones are not used."""
        files = sorted(path for path in self.folder.resolve().iterdir() if path.is_file())
        stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()[:24]

    def load(self, kind: str, device: str = "auto") -> tuple[Any, Any]:
        """The tokenizer and the model. `kind` names a class of `transformers`, such as AutoModel."""
        import transformers  # optional, and seconds to import

        place = choose_device(device)
        # Where a CPU has bfloat16 it is three times as fast, and cosines move only in their third decimal.
        halved = place.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        logging: Any = transformers.utils.logging
        bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.folder, local_files_only=True)
            model = getattr(transformers, kind).from_pretrained(
                self.folder,
                local_files_only=True,
                use_safetensors=True,
                dtype="bfloat16" if halved else "float32",
            )
        except (OSError, ValueError) as problem:
            raise ModelError(f"cannot load the text model {self.name}: {problem}") from problem
        finally:
            if bars:
                logging.enable_progress_bar()
        return tokenizer, model.to(place).eval()


def _snapshot(purpose: Purpose, name: str, local: bool) -> Path:
    from huggingface_hub import snapshot_download  # optional

    folder = snapshot_download(
        name,
        revision=purpose.revision if name == purpose.default else None,
        allow_patterns=_FILES,
        ignore_patterns=_OTHER_FORMATS,
        local_files_only=local,
    )
    return Path(folder)


def find_model(purpose: Purpose, name: str | None = None) -> ModelFiles | None:
    """The chosen model, from local files. None if it is switched off, or is a default that is not here."""
    asked_for = bool(name or os.environ.get(purpose.variable))
    name = purpose.chosen(name)
    if name is None:
        return None
    if not find_spec("transformers"):
        if asked_for:
            raise ModelError(f"the {purpose.noun} {name} needs transformers; {_INSTALL}")
        return None
    try:
        folder = Path(name) if Path(name).is_dir() else _snapshot(purpose, name, local=True)
    except (OSError, ValueError):
        folder = None
    if folder and any(folder.glob("model*.safetensors")):
        return ModelFiles(name, folder)
    if asked_for:
        raise ModelError(
            f"the {purpose.noun} {name} is neither a folder with model.safetensors nor downloaded; "
            f"run `owlembed download` with {purpose.variable}={name}, or use --no-text"
        )
    return None


def download(purpose: Purpose, name: str | None = None) -> ModelFiles | None:
    """Fetch the chosen model from the Hugging Face hub, unless it is switched off or is a folder."""
    name = purpose.chosen(name)
    if name is None:
        return None
    if not find_spec("transformers"):
        raise ModelError(f"text models need transformers; {_INSTALL}")
    if not Path(name).is_dir():
        try:
            _snapshot(purpose, name, local=False)
        except (OSError, ValueError) as problem:
            raise ModelError(f"cannot download {name}: {str(problem).splitlines()[0]}") from problem
    return find_model(purpose, name)
