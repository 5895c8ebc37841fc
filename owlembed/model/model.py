"""A trained model, and what its folder says of it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import torch

from owlembed.embedding.devices import choose_device
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import Geometric
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Settings
from owlembed.logic.normal import FORMS, NormalForms
from owlembed.logic.terms import NOTHING, THING, Term
from owlembed.model.folder import prefixed, read_folder, unprefixed, write_folder
from owlembed.ontology.ontology import Ontology, related
from owlembed.ranking.inputs import ORIGINAL_INPUTS, RankerInputs
from owlembed.ranking.ranker import Ranker
from owlembed.ranking.scoring import Scorer
from owlembed.ranking.survey import Survey
from owlembed.ranking.tables import OntologyTables
from owlembed.support.errors import ModelError, UsageError
from owlembed.support.files import StrPath
from owlembed.support.process import paused_gc

_LOGIC_ONLY = "logic-"
"""Starts a fingerprint that leaves the names out.

Format 2 hashed labels and obsolete terms as they were read then, which an unchanged file need not give now.
"""


def default_folder(ontology: Ontology) -> Path:
    return Path(f"{ontology.stem}.owlembed")


def _mostly_shared(first: Sequence[Term], second: Sequence[Term]) -> bool:
    return related(set(first) - {THING, NOTHING}, set(second) - {THING, NOTHING})


def is_version_of(concepts: Sequence[Term], ontology: Ontology) -> bool:
    """Whether a model with these concepts may have been trained on some version of the ontology.

    Two ontologies share most of their concepts if they import the same large one, so an own class must
    be among them too.
    """
    own = ontology.own_classes
    return _mostly_shared(concepts, ontology.forms.concepts) and (not own or not own.isdisjoint(concepts))


@dataclass(eq=False, repr=False)
class Model:
    """Several threads may use one model."""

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
    inputs: RankerInputs = field(default_factory=RankerInputs.current)
    """The candidate sources and the feature groups that it was trained with."""
    survey: Survey | None = None
    """Only of a large ontology."""
    tables: OntologyTables | None = None
    """Those of the ontology that it was last used on. They are not saved."""

    def fits(self, ontology: Ontology) -> bool:
        if self.fingerprint.startswith(_LOGIC_ONLY):
            return self.fingerprint == _LOGIC_ONLY + ontology.forms.fingerprint()
        return self.fingerprint == self.embedding.method.fingerprint(ontology)

    def check_fits(self, ontology: Ontology) -> None:
        if not self.fits(ontology):
            self.check_related(ontology)
            raise ModelError(
                f"the model was not trained on {ontology.path} as it is now; "
                "train it again, or let `suggest` update it"
            )

    def check_related(self, ontology: Ontology) -> None:
        if not is_version_of(self.embedding.concepts, ontology):
            raise ModelError(
                f"the model belongs to another ontology than {ontology.path}; "
                "train one with -o, and pass it as --model"
            )

    def scorer(self, ontology: Ontology) -> Scorer:
        self.check_fits(ontology)
        with paused_gc():
            tables = self.tables  # another thread may put its own there meanwhile
            if tables is None or tables.ontology is not ontology:
                tables = self.tables = OntologyTables.of(ontology, self.settings.words)
            tables.store(self.settings.words)
        return self.scorer_over(tables)

    def scorer_over(self, tables: OntologyTables) -> Scorer:
        """For any ontology that has the model's concepts and roles, whatever its axioms."""
        return Scorer(tables, self.embedding, self.inputs, self.ranker)

    def save(self, folder: StrPath) -> None:
        """It replaces a model of some version of the same ontology, and nothing else."""
        embedding = self.embedding
        tensors = {"values": embedding.values} | prefixed("method.", embedding.method.weights)
        if self.forms:
            tensors |= prefixed(
                "forms.", {form: torch.tensor(rows) for form, rows in self.forms.rows.items()}
            )
        if self.ranker:
            tensors |= prefixed("ranker.", self.ranker.weights)
        if self.survey:
            arrays = self.survey.as_arrays()
            tensors |= prefixed("survey.", {name: torch.tensor(array) for name, array in arrays.items()})
        index = {
            "settings": asdict(self.settings),
            "fingerprint": self.fingerprint,
            "history": self.history,
            "drift": self.drift,
            "sources": self.inputs.sources,
            "feature_groups": self.inputs.feature_groups,
            "ranker": self.ranker.as_json() if self.ranker else None,
            "concepts": embedding.concepts,
            "roles": embedding.roles,
            "vocabulary": embedding.vocabulary,
        }
        write_folder(
            Path(folder),
            index,
            tensors,
            may_replace=lambda old: _mostly_shared(old["concepts"], embedding.concepts),
        )


def load_model(folder: StrPath, device: str = "auto") -> Model:
    """Open a saved model, on any device."""
    place = choose_device(device)
    index, stored = read_folder(Path(folder))
    inputs = ORIGINAL_INPUTS
    if index["version"] >= 3:
        inputs = RankerInputs(tuple(index["sources"]), tuple(index["feature_groups"]))
        inputs.check_known()
    tensors = {name: tensor.to(place) for name, tensor in stored.items()}
    settings = Settings(**{"narrowest": 0.0} | index["settings"])  # as format 1 was trained
    method = load_method(settings.method).of(settings)
    method.weights = unprefixed("method.", tensors)
    concepts, roles = index["concepts"], index["roles"]
    rows = {form: stored[f"forms.{form}"].numpy() for form in FORMS if f"forms.{form}" in stored}
    forms, fingerprint = NormalForms(concepts, roles, rows) if rows else None, index["fingerprint"]
    if index["version"] == 2 and forms:
        fingerprint = _LOGIC_ONLY + forms.fingerprint()
    surveyed = {name: tensor.numpy() for name, tensor in unprefixed("survey.", stored).items()}
    return Model(
        settings=settings,
        fingerprint=fingerprint,
        embedding=Embedding(method, concepts, roles, index["vocabulary"], tensors["values"]),
        ranker=Ranker(**index["ranker"], weights=unprefixed("ranker.", tensors)) if index["ranker"] else None,
        history=index["history"],
        forms=forms,
        drift=index.get("drift", 0.0),
        inputs=inputs,
        survey=Survey.of_arrays(surveyed) if surveyed else None,
    )


def combine(models: Sequence[Model], aggregate: str = Settings.aggregate) -> Model:
    """One ensemble of models that differ only in their seeds. The first ranker among them serves all."""
    if not models:
        raise UsageError("there is no model to combine")
    first = models[0]
    if not isinstance(first.embedding.method, Geometric):
        raise ModelError(f"ensembles are for geometric methods, which {first.settings.method} is not")
    may_differ = {"seed", "models", "aggregate", "ranker"}
    for other in models[1:]:
        if other.fingerprint != first.fingerprint:
            raise ModelError("the models were trained on different ontologies, or different versions of one")
        for name, value in asdict(first.settings).items():
            if name not in may_differ and getattr(other.settings, name) != value:
                raise ModelError(
                    f"the models differ in {name}; the members of an ensemble differ only in their seeds"
                )
    members = [member for model in models for member in model.embedding.members()]
    ranking = next((model for model in models if model.ranker), first)
    wants_ranker = any(model.settings.ranker for model in models)
    changes = {"models": len(members), "aggregate": aggregate, "ranker": wants_ranker}
    settings = Settings(**asdict(first.settings) | changes)
    embedding = Embedding.of_members(load_method(settings.method).of(settings), members)
    return replace(
        first,
        settings=settings,
        embedding=embedding,
        ranker=ranking.ranker,
        inputs=ranking.inputs,
        survey=None,  # it was taken with one member's boxes
    )
