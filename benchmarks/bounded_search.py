"""What the bounded search finds of the exact search's best answers: ONTOLOGY MODEL, for 1,000 classes."""

import sys
import time
from dataclasses import replace

import numpy as np

import owlembed
from benchmarks.common import row

if __name__ == "__main__":
    ontology, model = owlembed.load(sys.argv[1]), owlembed.load_model(sys.argv[2], "cpu")
    scorer = model.scorer(ontology)
    ids = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(ontology.eligible))[:1000])
    exact, bounded = (replace(scorer, sweeping=sweeping).concepts(ids) for sweeping in (False, True))
    row("answers", "the best", "the best five", "all that are kept", "seconds for all classes")
    for answers in ("best_classes", "best_restrictions"):
        wanted, start = getattr(exact, answers).columns, time.perf_counter()
        found = (wanted[:, :, None] == getattr(bounded, answers).columns[:, None, :]).any(axis=2)
        row(answers, found[:, 0].mean(), found[:, :5].mean(), found.mean(), time.perf_counter() - start)
