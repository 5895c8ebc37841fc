"""The processor time of each step of placement, with no cache and no text models."""

import resource
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import owlembed
from benchmarks.common import arguments, row
from benchmarks.generate import generate
from benchmarks.releases import GO, PAIRS
from owlembed.placement.placer import Placer
from owlembed.placement.requests import TermRequest
from owlembed.support.process import keep_freed_memory, paused_gc

CLASSES = 200


def seconds(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


def time_steps(name: str, path: Path) -> None:
    ontology = owlembed.load(path, ignore_imports=True)
    ontology.cache, names = None, ontology.names
    _ = ontology.eligible, ontology.own_classes, names.synonyms, names.scoped_synonyms, names.definitions
    index = seconds(lambda: Placer(ontology, text=False))
    placer = Placer(ontology, text=False)
    classes = np.random.default_rng(0).choice(np.flatnonzero(placer.catalogue.own), CLASSES, replace=False)
    wordings = [placer.catalogue.wordings[cls] for cls in classes]

    def answer(question: str) -> None:
        for answers, _ in placer.answers(wordings, None, classes):
            getattr(answers, question)

    requests = [TermRequest.of("early " + wording.label) for wording in wordings[:2]]
    first, second = (seconds(partial(placer.place, [request])) for request in requests)
    each = [
        seconds(partial(answer, question)) / CLASSES for question in ("parents", "relations", "definitions")
    ]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    times = f"{index:.2f} s", f"{first:.1f} s", *(f"{1000 * spent:.1f} ms" for spent in (second, *each))
    row(name, placer.catalogue.size, *times, f"{peak:.1f} GB")


def main() -> None:
    options = arguments(__doc__, ["small", "go", "growth"], sizes="of the made-up ontologies, with commas")
    keep_freed_memory()
    questions = "a class's parents", "its relations", "both, and its definitions"
    row("ontology", "classes", "index", "first new term", "the next", *questions, "peak so far")
    with paused_gc(), TemporaryDirectory() as folder:
        for pair in PAIRS[:4] if "small" in options.only else ():
            time_steps(pair.name, options.data / pair.earlier)
        if "go" in options.only:
            time_steps(GO.name, options.data / GO.earlier)
        for size in (options.sizes or "40000,400000").split(",") if "growth" in options.only else ():
            time_steps("made up", generate(Path(folder) / f"made-{size}.obo", int(size)))


if __name__ == "__main__":
    main()
