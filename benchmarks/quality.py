"""Measures the default model on the frozen splits and on pairs of releases."""

from pathlib import Path

import owlembed
from benchmarks.common import arguments, row

SPLITS = ["uberon", "galen", "go"]
RELEASES = {
    "go-releases": ("go/go-2013-07-13.obo.gz", "go/go-2015-07-11.obo.gz"),
    "cl-releases": ("cl/cl-base-2019-08-12.obo.gz", "cl/cl-base-2022-12-15.obo.gz"),
    "so-releases": ("small/so/so-2015-11-24.obo.gz", "small/so/so-2024-11-18.obo.gz"),
    "pato-releases": ("small/pato/pato-2015-11-18.obo.gz", "small/pato/pato-base-2025-05-14.obo.gz"),
}


def split(folder: Path, words: bool) -> None:
    train, valid, test = (owlembed.load(folder / f"{part}.ofn.gz") for part in ("train", "valid", "test"))
    model = owlembed.train(train, words=words)
    for ranker in (True, False):
        tasks = owlembed.evaluate(train, model, test.axioms, valid.axioms, ranker=ranker)["tasks"]
        setting = "both stages" if ranker else "boxes alone"
        if not words:
            setting += ", no words"
        overall = tasks["all"]["filtered"]
        row(
            folder.name,
            setting,
            *(task["filtered"]["mrr"] for task in tasks.values()),
            overall["hits@10"],
            overall["median_rank"],
        )


def releases(name: str, old: Path, new: Path) -> None:
    ontology = owlembed.load(old)
    report = owlembed.evaluate_later(ontology, owlembed.train(ontology), owlembed.load(new))
    for kind, measures in (report["later"] | {"new term": report["new_terms"]}).items():
        row(name, kind, *measures.values())


if __name__ == "__main__":
    options = arguments(__doc__, [*SPLITS, *RELEASES, *(f"{name}-no-words" for name in SPLITS)])
    for part in options.only:
        if part in RELEASES:
            releases(part, *(options.data / file for file in RELEASES[part]))
        else:
            split(options.data / "splits" / part.removesuffix("-no-words"), words=part in SPLITS)
