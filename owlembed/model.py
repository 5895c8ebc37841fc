"""A trained model, and its folder: `model.json` and one safetensors file. Nothing in it is code."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch

from owlembed.embedding.embedding import Embedding, choose_device
from owlembed.embedding.method import load_method
from owlembed.errors import ModelError
from owlembed.ontology import Ontology, StrPath
from owlembed.ranking.context import Context
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.scoring import Scorer
from owlembed.runtime import paused_gc, replacing, write_text
from owlembed.settings import Settings

FORMAT, VERSION, INDEX = "owlembed-model", 1, "model.json"


def default_folder(ontology: Ontology) -> Path:
    return Path(f"{ontology.stem}.owlembed")


def _checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def _index_checksum(index: dict[str, Any]) -> str:
    return _checksum(json.dumps(index, sort_keys=True).encode())


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would destroy something that is not a model."""
    index = folder / INDEX
    ours = any(folder.glob("weights-*.safetensors"))
    if folder.is_file() or (index.exists() and not ours and FORMAT.encode() not in index.read_bytes()[:100]):
        raise ModelError(f"{folder} exists and is not an owlembed model; choose another folder")


@dataclass(eq=False, repr=False)
class Model:
    settings: Settings
    fingerprint: str
    """Of the ontology that it was trained on."""
    embedding: Embedding
    ranker: Ranker | None
    history: list[dict[str, float]] = field(default_factory=list)
    """The loss and the validation MRR after each pass."""
    context: Context | None = None

    def scorer(self, ontology: Ontology) -> Scorer:
        if ontology.fingerprint != self.fingerprint:
            raise ModelError(f"the model was not trained on {ontology.path} as it is now; train it again")
        if self.context is None or self.context.ontology is not ontology:
            with paused_gc():
                self.context = Context.of(ontology, self.settings.words)
        return Scorer(self.context, self.embedding, self.ranker)

    def save(self, folder: StrPath) -> None:
        """The index is renamed into place last, so an earlier model stays whole until then."""
        folder, embedding, ranker = Path(folder), self.embedding, self.ranker
        check_destination(folder)
        tensors = {f"ranker.{name}": tensor for name, tensor in (ranker.weights if ranker else {}).items()}
        data = safetensors.torch.save({"values": embedding.values, **tensors})
        checksum = _checksum(data)
        weights = folder / f"weights-{checksum}.safetensors"
        index = {
            "format": FORMAT,
            "version": VERSION,
            "settings": asdict(self.settings),
            "fingerprint": self.fingerprint,
            "weights": checksum,
            "history": self.history,
            "ranker": ranker and {"features": ranker.features, "forms": ranker.forms},
            "concepts": embedding.concepts,
            "roles": embedding.roles,
            "vocabulary": embedding.vocabulary,
        }
        with replacing(weights) as draft:
            draft.write_bytes(data)
        write_text(folder / INDEX, json.dumps(index | {"checksum": _index_checksum(index)}, indent=1))
        for stale in set(folder.glob("weights-????????.safetensors")) - {weights}:
            stale.unlink()


def load_model(folder: StrPath, device: str = "auto") -> Model:
    """Open a saved model, on any device."""
    folder, place = Path(folder), choose_device(device)
    if not folder.is_dir():
        raise ModelError(f"there is no model folder at {folder}; `owlembed train` makes one")
    try:
        index = json.loads((folder / INDEX).read_bytes())
        if index["format"] == FORMAT and index["version"] > VERSION:
            raise ModelError(f"{folder} has format version {index['version']}; upgrade owlembed to open it")
        if index.pop("checksum") != _index_checksum(index):
            raise ValueError(f"{INDEX} was changed")
        data = (folder / f"weights-{index['weights']}.safetensors").read_bytes()
        if _checksum(data) != index["weights"]:
            raise ValueError("the weights were changed or cut short")
    except (OSError, ValueError, KeyError, TypeError) as problem:
        cause = (
            f"{INDEX} is malformed"
            if isinstance(problem, json.JSONDecodeError | KeyError | TypeError)
            else problem
        )
        raise ModelError(f"the model in {folder} is damaged ({cause}); run `owlembed train` again") from None
    tensors = {name: tensor.to(place) for name, tensor in safetensors.torch.load(data).items()}
    settings = Settings(**index["settings"])
    concepts = [concept if isinstance(concept, str) else tuple(concept) for concept in index["concepts"]]
    values = tensors.pop("values")
    embedding = Embedding(load_method(settings.method), concepts, index["roles"], index["vocabulary"], values)
    weights = {name.removeprefix("ranker."): tensor for name, tensor in tensors.items()}
    ranker = index["ranker"] and Ranker(**index["ranker"], weights=weights)
    return Model(settings, index["fingerprint"], embedding, ranker, index["history"])
