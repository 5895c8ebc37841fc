"""What a picture of boxes shows: which terms, and their shadows on which two axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from owlembed.embedding.boxes import Box
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.method import Geometric
from owlembed.embedding.settings import Recipe
from owlembed.logic.normal import nominal
from owlembed.model.model import Model
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import QueryError, UsageError
from owlembed.vectors import INDIVIDUAL, ROLE, Vectors, vectors

MOST_TERMS, NEIGHBOURS = 30, 8
ITSELF, ABOVE, BELOW, NEAR = "the term", "stated above it", "stated below it", "nearest centres"


class Shape(NamedTuple):
    kind: str
    iri: str
    label: str
    centre: list[float]
    offset: list[float]
    """One number is a radius."""
    place: str | None = None
    """Why it is in a term's neighbourhood."""


class Scene(NamedTuple):
    shapes: list[Shape]
    roles: list[Shape]
    """Where x - y lies if r(x, y). Only a method whose roles are translations has them."""
    axes: list[int]
    """Counted from 1."""
    spread: float
    """The share of the variance of these centres that lies along those axes."""
    caption: str


def _find(ontology: Ontology, found: Vectors, term: str) -> int:
    names, problems = ontology.names, []
    for kind in "CI":
        try:
            iri = names.resolve(term.strip() or "''", kind)
        except ValueError as problem:
            problems.append(str(problem))
            continue
        rows = np.flatnonzero((found.iri == iri) & (found.kind != ROLE))
        if len(rows):
            return int(rows[0])
        problems.append(f"{term} has no box; choose one of the ontology's own classes or individuals")
    raise QueryError(next((text for text in problems if "ambiguous" in text), problems[0]))


def _neighbourhood(ontology: Ontology, found: Vectors, row: int, count: int) -> dict[int, str | None]:
    """What is stated above the term, then below it in at most half of the room left, then what is nearest."""
    forms = ontology.forms
    subs, sups = forms.rows["nf1"].T
    pool = np.flatnonzero(found.kind != ROLE)
    ids = np.array(
        [
            forms.concept_ids[nominal(found.iri[i]) if found.kind[i] == INDIVIDUAL else found.iri[i]]
            for i in pool
        ]
    )
    order = np.argsort(np.linalg.norm(found.centre[pool] - found.centre[row], axis=1), kind="stable")
    # Both have an entry for each term, the nearest first.
    above = np.isin(ids[order], sups[subs == ids[row]])
    below = np.isin(ids[order], subs[sups == ids[row]])
    chosen: dict[int, str | None] = {row: ITSELF}
    for place, mask in ((ABOVE, above), (BELOW, below), (NEAR, np.ones_like(above))):
        room = count + 1 - len(chosen)
        rows = [i for i in np.flatnonzero(mask) if order[i] not in chosen]
        for i in rows[: (room + 1) // 2 if place == BELOW else room]:
            chosen[int(order[i])] = BELOW if below[i] and place == NEAR else place
    return chosen


def _translations(embedding: Embedding) -> Box | None:
    """∃r.{origin} for each role, if moving the filler moves ∃r.{filler} by just as much."""
    method, roles = embedding.method, embedding.role_boxes
    if not isinstance(method, Geometric) or "nf3" not in method.forms:
        return None
    origin = Box(torch.zeros_like(roles.centre), torch.zeros_like(roles.offset))
    here, there = (method.some(roles, origin._replace(centre=origin.centre + shift)) for shift in (0, 1))
    return here if torch.allclose(here.centre + 1, there.centre, atol=1e-5) else None


def _clearest(centres: NDArray[np.float32], offsets: NDArray[np.float32]) -> list[int]:
    """The two axes along which the centres spread most, for the size of the boxes."""
    spread = centres.std(0)
    size = offsets.mean(0) + spread.mean() + 1e-12
    return sorted((np.argsort(-spread / size, kind="stable")[:2] + 1).tolist())


def scene(
    ontology: Ontology,
    model: Model,
    term: str | None = None,
    neighbours: int = NEIGHBOURS,
    axes: Sequence[int] | None = None,
) -> Scene:
    found, dim, embedding = vectors(ontology, model), model.settings.dim, model.embedding.members()[0]
    notes = []
    if model.embedding.size > 1:
        notes.append(f"The first of {model.embedding.size} models.")
        found = found._replace(centre=found.centre[:, 0], offset=found.offset[:, 0])
    if dim < 2:
        raise UsageError("a picture needs two dimensions; train with --dim 2 or more")
    if axes and not (len(set(axes)) == len(axes) == 2 and all(1 <= axis <= dim for axis in axes)):
        raise UsageError(f"the axes must be two different numbers from 1 to {dim}")
    if not 0 <= neighbours < MOST_TERMS:
        raise UsageError(f"neighbours must be from 0 to {MOST_TERMS - 1}")
    if term is not None:
        chosen = _neighbourhood(ontology, found, _find(ontology, found, term), neighbours)
    elif len(chosen := dict.fromkeys(np.flatnonzero(found.kind != ROLE).tolist())) > MOST_TERMS:
        raise UsageError(f"{len(chosen):,} terms are too many for one picture; choose one with --term")
    centres = found.centre[list(chosen)]
    axes = list(axes or _clearest(centres, found.offset[list(chosen)]))
    columns, variance = np.array(axes) - 1, centres.var(0)
    spread = float(variance[columns].sum() / variance.sum()) if variance.any() else 1.0
    if dim > 2:
        notes.append(
            f"Shadows on 2 of {dim} axes, which hold {spread:.0%} of the spread of these centres. "
            "What is apart here is apart in the model; what overlaps or nests here may not on another axis."
        )
    if model.settings.recipe == Recipe.RANKING:
        notes.append("These boxes were trained to rank, so a subclass need not lie inside its superclass.")

    def shape(row: int, centre: np.ndarray, offset: np.ndarray, place: str | None = None) -> Shape:
        kind, iri, label = (str(texts[row]) for texts in (found.kind, found.iri, found.label))
        sizes = offset[columns] if len(offset) == dim else offset
        return Shape(kind, iri, label, centre[columns].tolist(), sizes.tolist(), place)

    roles, rows = [], np.flatnonzero(found.kind == ROLE).tolist()
    if term is None and 0 < len(rows) <= MOST_TERMS and (boxes := _translations(embedding)):
        for row in rows:
            index = embedding.roles.index(found.iri[row])
            roles.append(shape(row, boxes.centre[index].cpu().numpy(), boxes.offset[index].cpu().numpy()))
    shapes = [shape(row, found.centre[row], found.offset[row], place) for row, place in chosen.items()]
    return Scene(shapes, roles, axes, spread, " ".join(notes))
