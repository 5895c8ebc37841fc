"""A model's centres and offsets with the names that they belong to, and as files for other tools."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from owlembed.embedding.boxes import concatenate
from owlembed.logic.terms import HELPER
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.support.cells import as_text
from owlembed.support.errors import UsageError
from owlembed.support.files import StrPath, replacing

TERM_KINDS = CLASS, INDIVIDUAL, ROLE = "class", "individual", "role"


class Vectors(NamedTuple):
    """Numbers are (terms, width), or (terms, members, width) for an ensemble."""

    kind: NDArray[np.str_]
    iri: NDArray[np.str_]
    label: NDArray[np.str_]
    centre: NDArray[np.float32]
    offset: NDArray[np.float32]
    """Half of the width on each axis. A ball has one, its radius."""
    parameters: NDArray[np.float32]
    """The row as it was trained, with whatever the method keeps besides a box."""


def vectors(ontology: Ontology, model: Model) -> Vectors:
    """Classes, then individuals, then roles. Helpers, ⊤, ⊥ and anonymous individuals are left out."""
    model.check_fits(ontology)
    forms, embedding = ontology.forms, model.embedding
    concepts = list(enumerate(forms.concepts))
    terms = [(row, CLASS, str(concept)) for row, concept in concepts if forms.named[row]]
    terms += [(row, INDIVIDUAL, concept[1]) for row, concept in concepts if forms.nominal[row]]
    terms += [(row, ROLE, role) for row, role in enumerate(forms.roles, len(concepts))]
    rows, kinds, iris = zip(*(term for term in terms if not term[2].startswith((HELPER, "_:"))), strict=True)
    regions = concatenate(
        [embedding.method.region(box) for box in (embedding.concept_boxes, embedding.role_boxes)]
    )
    chosen = embedding.ids(np.array(rows))
    centre, offset, parameters = (
        values[chosen].cpu().numpy() for values in (regions.centre, regions.offset, embedding.values)
    )
    labels = [ontology.names.label(iri) for iri in iris]
    return Vectors(np.array(kinds), np.array(iris), np.array(labels), centre, offset, parameters)


def _write_table(found: Vectors, path: Path) -> None:
    ensemble = found.centre.ndim == 3
    columns = [
        f"{name}_{i + 1}" for name in ("centre", "offset") for i in range(getattr(found, name).shape[-1])
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, dialect="excel-tab", lineterminator="\n")
        if ensemble:
            columns.insert(0, "member")
        writer.writerow(["kind", "iri", "label", *columns])
        for kind, iri, label, centre, offset, _ in zip(*found, strict=True):
            for member, numbers in enumerate(np.atleast_2d(np.concatenate([centre, offset], -1)).tolist(), 1):
                # Nine digits are enough to read the same float32 back.
                cells = [f"{number:.9g}" for number in numbers]
                if ensemble:
                    cells.insert(0, str(member))
                writer.writerow([kind, as_text(iri), as_text(label), *cells])


def export(ontology: Ontology, model: Model, output: StrPath) -> Vectors:
    """Write the vectors to a `.tsv` or an `.npz` file, and give them."""
    path = ontology.output_path(output)
    if (suffix := path.suffix.lower()) not in (".tsv", ".npz"):
        raise UsageError(f"cannot tell the format of {path}; end its name in .tsv or .npz")
    found = vectors(ontology, model)
    with replacing(path) as draft:
        if suffix == ".tsv":
            _write_table(found, draft)
        else:
            with draft.open("wb") as file:  # given a name, NumPy would add to it
                np.savez(file, **found._asdict())
    return found
