"""Places each later release's new terms in the earlier release, on every pair. See docs/new-terms.md."""

import csv
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import owlembed
from benchmarks.common import OWLEMBED, arguments, measure, row
from owlembed.changes import Kind
from owlembed.experiments.new_terms import (
    AddedTerm,
    added_terms,
    best_rank,
    by_label,
    hold_back_synonyms,
    parent_rank,
    parent_ranks,
    sample,
)
from owlembed.logic.terms import EQUIVALENT, substitute
from owlembed.ontology.ontology import Ontology
from owlembed.placement.catalogue import Catalogue, Wording
from owlembed.placement.placer import Placer
from owlembed.placement.requests import TermRequest
from owlembed.text.encoder import find_encoder


class Pair(NamedTuple):
    """Two releases of one ontology, as paths within the data folder."""

    name: str
    earlier: str
    later: str

    def load(self, data: Path) -> tuple[Ontology, Ontology]:
        earlier, later = (owlembed.load(data / path, ignore_imports=True) for path in self[1:])
        return earlier, later


PAIRS = (
    Pair("ENVO", "releases/envo-2017.obo.gz", "releases/envo-2025.obo.gz"),
    Pair("DOID", "releases/doid-2014.obo.gz", "releases/doid-2019.obo.gz"),
    Pair("MAxO", "releases/maxo-2020.obo.gz", "releases/maxo-2024.obo.gz"),
    Pair("CMO", "releases/cmo-2019.obo.gz", "releases/cmo-2026.obo.gz"),
    Pair("ECO", "releases/eco-2019.obo.gz", "releases/eco-2024.obo.gz"),
    Pair("TO", "releases/to-2019.obo.gz", "releases/to-2026.obo.gz"),
    Pair("XAO", "releases/xao-2015.obo.gz", "releases/xao-2024.obo.gz"),
    Pair("EDAM", "releases/edam-2019.owl.gz", "releases/edam-2026.owl.gz"),
    Pair("CL", "cl/cl-base-2019-08-12.obo.gz", "cl/cl-base-2022-12-15.obo.gz"),
    Pair("SO", "small/so/so-2015-11-24.obo.gz", "small/so/so-2024-11-18.obo.gz"),
    Pair("PATO", "small/pato/pato-2015-11-18.obo.gz", "small/pato/pato-base-2025-05-14.obo.gz"),
)
GO = Pair("GO", "go/go-2013-07-13.obo.gz", "go/go-2015-07-11.obo.gz")
"""Not among the eleven whose mean is reported."""
PUBLISHED = tuple(
    Pair(name, f"placement/{name.lower()}/base.obo.gz", f"placement/{name.lower()}/later.obo.gz")
    for name in ("Food", "MeSH", "Verb", "ENVO")
)
"""The sets on which other systems were measured. Nothing is learnt from them, or tuned on them."""
_MOST_TERMS, _MOST_SYNONYMS = 600, 300
Figures = dict[str, float | None]


def _hits(ranks: Sequence[float], name: str, cuts: Sequence[int] = (1, 10)) -> Figures:
    return {f"{name} @{cut}": float(np.mean(np.array(ranks) <= cut)) if ranks else None for cut in cuts}


def _placeable(placer: Placer, later: Ontology, most: int | None = _MOST_TERMS) -> list[AddedTerm]:
    return sample(
        [term for term in added_terms(placer.catalogue, placer.ontology, later) if term.parents], most
    )


def parents(placer: Placer, later: Ontology) -> Figures:
    """The rank of a true parent: with all there is, by label alone, without boxes, and by boxes alone."""
    terms = _placeable(placer, later)
    ranks, by_boxes = [], []
    for term, (answers, request) in zip(
        terms, placer.answers([t.wording for t in terms], placer.boxes), strict=True
    ):
        ranks.append(parent_rank(answers, request, term))
        scores = answers.comparison.box_scores[request]
        by_boxes.append(1 + (scores > scores[term.parents].max()).sum())
    return {
        "terms": len(terms),
        **_hits(ranks, "hits"),
        **_hits(parent_ranks(placer, by_label(terms)), "label alone"),
        **_hits(parent_ranks(placer, terms, boxes=False), "no boxes"),
        **_hits(by_boxes, "boxes alone", [1]),
    }


def published(placer: Placer, later: Ontology) -> Figures:
    terms = _placeable(placer, later, None)
    return {"terms": len(terms), **_hits(parent_ranks(placer, terms), "hits")}


def axioms(placer: Placer, later: Ontology) -> Figures:
    """For new terms that got them in existing terms: a relation's best rank, and the one definition."""
    added = added_terms(placer.catalogue, placer.ontology, later)
    defined = sample([term for term in added if term.definition], _MOST_TERMS)
    related = sample([term for term in added if term.relations], _MOST_TERMS)
    relations, definitions = [], []
    for term, (answers, request) in zip(
        related, placer.answers([t.wording for t in related], placer.boxes), strict=True
    ):
        relations.append(
            best_rank(answers.relations.of(request) if answers.relations else [], term.relations)
        )
    if defined:
        requests = [TermRequest.of(term.wording.label, term.wording.definition) for term in defined]
        offered = {each.axiom for each in placer.place(requests, kinds=[Kind.DEFINITION], top=1)}
        for request, term in zip(requests, defined, strict=True):
            assert term.definition
            definitions.append(
                (EQUIVALENT, request.term.iri, placer.catalogue.intersection(term.definition)) in offered
            )
    return {
        "related": len(related),
        **_hits(relations, "relation"),
        "defined": len(defined),
        "definition right": float(np.mean(definitions)) if definitions else None,
    }


def rows(placer: Placer, later: Ontology) -> Figures:
    """The vetted rows of each term alone: the share of those not weak that the later release entails."""
    terms, iris = _placeable(placer, later, _MOST_TERMS // 4), placer.catalogue.iris
    confirmed = defaultdict[str, list[bool]](list)
    for term in terms:
        request = TermRequest.of(term.wording.label, term.wording.definition)
        found = placer.place([request], top=10)
        confirmed["first row is a parent"].append(
            bool(found) and found[0].axiom[2] in [iris[p] for p in term.parents]
        )
        for each in found:
            if not each.weak:
                kind = (
                    "subclass"
                    if each.axiom[1] != request.term.iri
                    else each.kind.replace("subclass", "parent")
                )
                confirmed[kind].append(
                    later.reasoner.follows(substitute(each.axiom, {request.term.iri: term.iri}))
                )
    names = "first row is a parent", "parent", "relation", "definition", "subclass"
    return {name: float(np.mean(confirmed[name])) if confirmed[name] else None for name in names}


def duplicates(placer: Placer, later: Ontology) -> Figures:
    """The share of held-back synonyms whose class is named, and of new terms that are called duplicates."""
    terms = _placeable(placer, later)
    figures: Figures = {}
    for name, some in (("new", terms), ("new, label alone", by_label(terms))):
        figures[name] = float(np.mean(list(map(bool, placer.duplicates_of([term.wording for term in some])))))
    catalogue = Catalogue(placer.ontology)
    held = hold_back_synonyms(catalogue, _MOST_SYNONYMS)
    found = Placer(placer.ontology, placer.encoder or False, catalogue=catalogue).duplicates_of(
        list(map(Wording, held.values()))
    )
    named = [
        catalogue.iris[cls] in {each.iri for each in some} for cls, some in zip(held, found, strict=True)
    ]
    return {"synonyms": len(held), "named": float(np.mean(named)) if held else None, **figures}


def _table(title: str, results: dict[str, Figures], mean_of: Sequence[Pair]) -> None:
    columns = list(next(iter(results.values())))
    row(title, *columns)
    for name, figures in results.items():
        row(name, *("" if value is None else value for value in figures.values()))
    averaged = [results[pair.name] for pair in mean_of if pair.name in results]
    if averaged:
        values = (
            [figures[column] for figures in averaged if isinstance(figures[column], float)]
            for column in columns
        )
        row("Mean", *(float(np.mean(some)) if some else "" for some in values))
    print()


def speed(data: Path) -> None:
    """Whole commands, with no text models. GO is timed on its second run."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["OWLEMBED_CACHE"] = str(folder / "cache")
        one = ["--new-term", "footbridge", "--definition", "A bridge for pedestrians.", "--no-text"]
        run = measure([*OWLEMBED, "suggest", data / PAIRS[0].earlier, "--ignore-imports", *one], folder)
        row("ENVO, first answer", run.seconds, run.gigabytes)
        earlier, later = GO.load(data)
        terms = sample(added_terms(Catalogue(earlier), earlier, later), 100)
        lines = [("label", "definition"), *(term.wording[:2] for term in terms)]
        with (folder / "requests.csv").open("w", newline="", encoding="utf-8") as sheet:
            csv.writer(sheet).writerows(lines)
        for state in ("cold", "warm"):
            run = measure(
                [*OWLEMBED, "suggest", data / GO.earlier, "--new-terms", "requests.csv", "--no-text"], folder
            )
            row(f"GO, 100 requests, {state}", run.seconds, run.gigabytes)


def main() -> None:
    measures = {part.__name__: part for part in (parents, axioms, rows, duplicates)}
    options = arguments(
        __doc__,
        [*measures, "published", "speed"],
        pairs="names, with commas; GO is one",
        text="on, or off (the default)",
    )
    encoder = find_encoder() if options.text == "on" else None
    if options.text == "on" and not encoder:
        raise SystemExit("run `owlembed download` first")
    wanted = options.pairs.split(",") if options.pairs else None

    def report(
        pairs: Iterable[Pair],
        parts: dict[str, Callable[[Placer, Ontology], Figures]],
        mean_of: Sequence[Pair],
    ) -> None:
        results: dict[str, dict[str, Figures]] = {name: {} for name in parts if name in options.only}
        for pair in pairs if results else ():
            earlier, later = pair.load(options.data)
            placer = Placer(earlier, encoder or False)
            for name, found in results.items():
                found[pair.name] = parts[name](placer, later)
        for name, found in results.items():
            _table(name, found, mean_of)

    report([pair for pair in (*PAIRS, GO) if pair.name in wanted] if wanted else PAIRS, measures, PAIRS)
    report(PUBLISHED, {"published": published}, ())
    if "speed" in options.only:
        speed(options.data)


if __name__ == "__main__":
    main()
