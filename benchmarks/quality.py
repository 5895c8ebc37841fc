"""Measures the default model on the frozen splits."""

from pathlib import Path

import owlembed
from benchmarks.common import arguments, row

SPLITS = ["uberon", "galen", "go"]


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


if __name__ == "__main__":
    options = arguments(__doc__, [*SPLITS, *(f"{name}-no-words" for name in SPLITS)])
    for part in options.only:
        split(options.data / "splits" / part.removesuffix("-no-words"), words=part in SPLITS)
