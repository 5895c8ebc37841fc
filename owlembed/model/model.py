"""A trained model, and its folder: `model.json` and one safetensors file. Nothing in it is code."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from owlembed.embedding.devices import choose_device
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import Geometric
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Settings
from owlembed.logic.normal import FORMS, NormalForms
from owlembed.ontology.ontology import Ontology, related
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.tables import OntologyTables
from owlembed.support.errors import ModelError
from owlembed.support.files import StrPath, replacing, write_text
from owlembed.support.process import paused_gc

FORMAT, VERSION, INDEX = "owlembed-model", 2, "model.json"


def default_folder(ontology: Ontology) -> Path:
    return Path(f"{ontology.stem}.owlembed")


def _checksum(data: bytes | memoryview) -> str:
    return f"{zlib.crc32(data):08x}"


def _index_checksum(index: dict[str, Any]) -> str:
    return _checksum(json.dumps(index, sort_keys=True).encode())


def prefixed(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def unprefixed(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def holds_model(folder: Path) -> bool:
    """Whether a model was saved here. An interrupted first run leaves only checkpoints."""
    return folder.is_file() or (folder / INDEX).exists() or any(folder.glob("weights-*.safetensors"))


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
    """Of the ontology that it fits."""
    embedding: Embedding
    ranker: Ranker | None
    history: list[dict[str, float]] = field(default_factory=list)
    """The loss and the validation MRR after each pass, or each hundred steps."""
    forms: NormalForms | None = None
    """What it has learnt, from which `update` tells what an edit changed. Format 1 did not keep them."""
    drift: float = 0.0
    """The share of the normal forms that have changed since it was last trained in full."""
    tables: OntologyTables | None = None

    def fits(self, ontology: Ontology) -> bool:
        return self.embedding.method.fingerprint(ontology) == self.fingerprint

    def check_fits(self, ontology: Ontology) -> None:
        if not self.fits(ontology):
            self.check_related(ontology)
            raise ModelError(
                f"the model was not trained on {ontology.path} as it is now; "
                "train it again, or let `suggest` update it"
            )

    def check_related(self, ontology: Ontology) -> None:
        if not related(set(self.embedding.concepts[2:]), set(ontology.forms.concepts[2:])):
            raise ModelError(
                f"the model belongs to another ontology than {ontology.path}; "
                "train one with -o, and pass it as --model"
            )

    def scorer(self, ontology: Ontology) -> Scorer:
        self.check_fits(ontology)
        with paused_gc():
            if self.tables is None or self.tables.ontology is not ontology:
                self.tables = OntologyTables.of(ontology, self.settings.words)
            self.tables.keep(self.settings.words)
        return Scorer(self.tables, self.embedding, self.ranker)

    def save(self, folder: StrPath) -> None:
        """The index is renamed into place last, so an earlier model stays whole until then."""
        folder, embedding, ranker = Path(folder), self.embedding, self.ranker
        check_destination(folder)
        rows = {form: torch.tensor(rows) for form, rows in (self.forms.rows if self.forms else {}).items()}
        tensors = {"values": embedding.values} | prefixed("forms.", rows)
        tensors |= prefixed("ranker.", ranker.weights if ranker else {}) | prefixed(
            "method.", embedding.method.weights
        )
        data = safetensors.torch.save({name: tensor.contiguous() for name, tensor in tensors.items()})
        checksum = _checksum(data)
        weights = folder / f"weights-{checksum}.safetensors"
        index = {
            "format": FORMAT,
            "version": VERSION,
            "settings": asdict(self.settings),
            "fingerprint": self.fingerprint,
            "weights": checksum,
            "history": self.history,
            "drift": self.drift,
            "ranker": ranker and ranker.entry(),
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
        weights = folder / f"weights-{index['weights']}.safetensors"
        if _checksum(np.memmap(weights, mode="r").data) != index["weights"]:
            raise ValueError("the weights were changed or cut short")
    except (OSError, ValueError, KeyError, TypeError) as problem:
        cause = (
            f"{INDEX} is malformed"
            if isinstance(problem, json.JSONDecodeError | KeyError | TypeError)
            else problem
        )
        raise ModelError(f"the model in {folder} is damaged ({cause}); run `owlembed train` again") from None
    tensors = {name: tensor.to(place) for name, tensor in safetensors.torch.load_file(weights).items()}
    settings = Settings(**{"narrowest": 0.0} | index["settings"])  # as format 1 was trained
    method = load_method(settings.method).of(settings)
    method.weights = unprefixed("method.", tensors)
    concepts = [concept if isinstance(concept, str) else tuple(concept) for concept in index["concepts"]]
    embedding = Embedding(method, concepts, index["roles"], index["vocabulary"], tensors["values"])
    ranker = index["ranker"] and Ranker(**index["ranker"], weights=unprefixed("ranker.", tensors))
    rows = {form: tensors[f"forms.{form}"].cpu().numpy() for form in FORMS if f"forms.{form}" in tensors}
    forms = NormalForms(concepts, index["roles"], rows) if rows else None
    return Model(
        settings, index["fingerprint"], embedding, ranker, index["history"], forms, index.get("drift", 0.0)
    )


def combine(models: Sequence[Model], aggregate: str = Settings.aggregate) -> Model:
    """One ensemble of models that differ only in their seeds. The first ranker among them serves all."""
    first = models[0]
    if not isinstance(first.embedding.method, Geometric):
        raise ModelError(f"ensembles are for geometric methods, which {first.settings.method} is not")
    free = {"seed", "models", "aggregate", "ranker"}
    for other in models[1:]:
        if other.fingerprint != first.fingerprint:
            raise ModelError("the models were trained on different ontologies, or different versions of one")
        for name, value in asdict(first.settings).items():
            if name not in free and getattr(other.settings, name) != value:
                raise ModelError(
                    f"the models differ in {name}; the members of an ensemble differ only in their seeds"
                )
    members = [member for model in models for member in model.embedding.members()]
    ranker = next((model.ranker for model in models if model.ranker), None)
    wanted = any(model.settings.ranker for model in models)
    settings = replace(first.settings, models=len(members), aggregate=aggregate, ranker=wanted)  # type: ignore[arg-type]
    embedding = Embedding.of_members(load_method(settings.method).of(settings), members)
    return replace(first, settings=settings, embedding=embedding, ranker=ranker)
