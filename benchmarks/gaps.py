"""Measures the lists of gaps on pairs of releases, and what the second reader costs. See docs/results.md."""

import os
import tempfile
from pathlib import Path

import numpy as np

import owlembed
from benchmarks.common import OWLEMBED, arguments, measure, row
from benchmarks.releases import GO, PAIRS, Pair
from owlembed.experiments.gaps import evaluate_gaps
from owlembed.text.entailment import find_entailment

IN_THE_MEAN = ("ENVO", "DOID", "MAxO", "CMO", "ECO", "TO")
"""The pairs with enough added subclass axioms."""
BY_NAME = {pair.name: pair for pair in (*PAIRS, GO)}


def figures(pair: Pair, data: Path) -> list[float]:
    """Of subclass axioms: the MRR and confirmed@100 with no download, and then with the entailment model."""
    earlier, later = pair.load(data)
    model, found = owlembed.train(earlier), []
    for text in (False, True) if find_entailment() else (False,):
        kinds = evaluate_gaps(earlier, model, later, text=text)
        for kind, measures in kinds.items():
            row(pair.name, "with text models" if text else "no download", kind, *measures.values())
        found += [kinds["subclass"]["mrr"], kinds["subclass"]["confirmed@100"]]
    return found


def reader_seconds(data: Path) -> None:
    """The whole command's wall time, with a trained model and at first no stored verdict."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OWLEMBED_CACHE"] = str(Path(folder, "cache"))
        command = [*OWLEMBED, "suggest", data / BY_NAME["ENVO"].later, "--ignore-imports"]
        measure([*command, "--no-text"], Path(folder))
        for name, options in (("--no-text", ["--no-text"]), ("first list", []), ("repeat", [])):
            row("second reader", name, measure([*command, *options], Path(folder)).seconds)


if __name__ == "__main__":
    options = arguments(__doc__, [*BY_NAME, "reader"])
    results = {name: figures(BY_NAME[name], options.data) for name in options.only if name in BY_NAME}
    if results.keys() >= set(IN_THE_MEAN):
        row("mean", *np.mean([results[name] for name in IN_THE_MEAN], axis=0).tolist())
    if "reader" in options.only:
        reader_seconds(options.data)
