"""Times the forgetting of 1,000 random classes, and compares the subsumptions before and after."""

import time
from pathlib import Path

import owlembed
from benchmarks.common import arguments, row
from owlembed.support.process import paused_gc
from owlembed.transform.forgetting.forget import forget

FILES = {"go": "go/go.owl.gz", "galen": "galen/galen.owl.gz", "uberon": "uberon/uberon-2015-04-23.obo.gz"}
SEEDS = range(3)


def forgetting(name: str, path: Path) -> None:
    ontology = owlembed.load(path)
    pairs = set(ontology.reasoner.pairs())
    for seed in SEEDS:
        start = time.process_time()
        result = forget(ontology, random=1000, seed=seed)
        seconds, gone = time.process_time() - start, set(result.forgotten)
        expected, found = set(filter(gone.isdisjoint, pairs)), set(result.ontology.reasoner.pairs())
        removed = len(ontology.axioms) - len(result.untouched)
        counts = map(len, (result.added, result.helpers, result.losses, expected, expected ^ found))
        row(name, seed, f"{seconds:.1f} s", *(f"{count:,}" for count in (removed, *counts)))


if __name__ == "__main__":
    options = arguments(__doc__, list(FILES))
    row("ontology", "seed", "CPU", "removed", "added", "helpers", "losses", "subsumptions", "that differ")
    for chosen in options.only:
        with paused_gc():
            forgetting(chosen, options.data / FILES[chosen])
