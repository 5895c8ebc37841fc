"""Each step beside the best-known tool for it, on the same cores."""

import json
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch

import owlembed
from benchmarks.common import OWLEMBED, measure, row, unpacked
from owlembed.embedding.embedding import Embedding
from owlembed.embedding.registry import load_method
from owlembed.embedding.softmax import Passes
from owlembed.embedding.trainer import Trainer
from owlembed.embedding.words import concept_words
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.model.steps import start_run
from owlembed.ranking import pools
from owlembed.support.process import paused_gc
from tests.oracle import Oracle

REPEATS, CPU = 3, torch.device("cpu")
LOADERS = {
    "owlembed.load": "import owlembed; owlembed.load(sys.argv[1])",
    "py-horned-owl": "import pyhornedowl as h; h.open_ontology_from_file(sys.argv[1], 'rdf').get_axioms()",
    "owlready2": "import owlready2; owlready2.get_ontology('file://' + sys.argv[1]).load()",
}


def mowl(python: str, folder: Path, *request: object) -> tuple[float, object]:
    run = measure([python, Path(__file__).with_name("mowl_peer.py"), *request], folder)
    return run.seconds, json.loads(run.output.splitlines()[-1])


def seconds(call, *arguments, **options) -> float:
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start


def reading(files: dict[str, Path], folder: Path, python: str | None) -> None:
    for name, path in files.items():
        for label, code in LOADERS.items():
            runs = [
                measure([sys.executable, "-c", "import sys; " + code, path], folder) for _ in range(REPEATS)
            ]
            row(name, label, f"{median(run.seconds for run in runs):.1f} s", f"{runs[0].gigabytes:.1f} GB")
        if python:
            ours = measure([*OWLEMBED, "normalize", path], folder).seconds
            row(
                name,
                "normalize, ours and mOWL's",
                f"{ours:.1f} s",
                f"{mowl(python, folder, 'normalize', path)[0]:.1f} s",
            )


def reasoning(files: dict[str, Path]) -> None:
    """From loaded axioms to all subsumers. ELK runs in one JVM, so its later runs are warm.

    Neither side's time includes the freeing of its reasoner.
    """
    java = Oracle()
    for name, path in files.items():
        axioms, ours, theirs = owlembed.load(path).axioms, [], []
        for _ in range(REPEATS):
            with paused_gc():
                start = time.perf_counter()
                reasoner = Reasoner(normalize(axioms).forms)
                reasoner.classify()
                ours.append(time.perf_counter() - start)
                del reasoner
            theirs.append(float(java.ask("time-elk", path)[0][0]))
        row(name, "classify", *(f"{s:.2f} s" for s in ours))
        row(name, "ELK", *(f"{s:.2f} s" for s in theirs))
    java.close()


def _split(data: Path, name: str, folder: Path) -> list[Path]:
    return [
        unpacked(data / "splits" / name / f"{part}.ofn.gz", folder) for part in ("train", "valid", "test")
    ]


def _start(ontology: owlembed.Ontology, **given):
    settings = owlembed.Settings(**given)
    return start_run(load_method(settings.method).of(settings), ontology, CPU)


def passes_and_ranks(data: Path, folder: Path, python: str) -> None:
    train, _, test = _split(data, "uberon", folder)
    ontology = owlembed.load(train)
    total = sum(ontology.forms.counts().values())
    for name, theirs in mowl(python, folder, "passes", train)[1].items():
        run = _start(ontology, method=name, negatives=1)
        run.advance(1)
        ours = seconds(run.advance, 32) / 32 / sum(min(len(rows), 512) for rows in run.rows.values())
        row("a pass over Uberon", name, *(f"{total * each:.2f} s" for each in (ours, *theirs)))
    model = owlembed.train(ontology, method="box2el", steps=1)
    plain = [axiom for axiom in owlembed.load(test).axioms if all(isinstance(side, str) for side in axiom)]
    ours = seconds(owlembed.evaluate, ontology, model, plain)
    row(
        f"ranking {len(plain)} subsumptions",
        f"{ours:.2f} s",
        f"{mowl(python, folder, 'evaluate', train, test)[1]:.0f} s",
    )


def time_to_quality(data: Path, folder: Path, python: str) -> None:
    """mOWL gets ten times the time that the boxes take for one pass and the three final ones."""
    train, valid, test = _split(data, "go", folder)
    ours = measure(
        [*OWLEMBED, "train", train, "--passes", 1, "--no-ranker", "--dim", 100, "-o", "quick"], folder
    )
    taken, found = mowl(python, folder, "train", train, 10 * ours.seconds)
    ontology, held_out = owlembed.load(train), [owlembed.load(path).axioms for path in (test, valid)]
    theirs, rows, forms = (
        owlembed.train(ontology, method="box2el", steps=1),
        torch.load(folder / "rows.pt"),
        ontology.forms,
    )
    values = theirs.embedding.values
    for names, ids, first, parts in (
        (found["concepts"], forms.concept_ids, 0, ("class_center", "bump_classes")),
        (found["roles"], forms.role_ids, len(forms.concepts), ("head_center", "tail_center")),
    ):
        known = np.array([name in ids for name in names])
        values[[first + ids[name] for name in names if name in ids], :400] = torch.cat(
            [rows[p] for p in parts], 1
        )[known]
    theirs.embedding = Embedding(theirs.embedding.method, forms.concepts, forms.roles, [], values)
    for name, model, spent in (
        ("owlembed", owlembed.load_model(folder / "quick"), ours.seconds),
        (f"mOWL, {found['steps']} steps", theirs, taken),
    ):
        row(
            "GO split",
            name,
            f"{spent:.0f} s",
            owlembed.evaluate(ontology, model, *held_out)["tasks"]["all"]["filtered"]["mrr"],
        )


def pooling(data: Path) -> None:
    """How much of GO's exact list is in the one that comes of the bounded search and the survey."""
    ontology = owlembed.load(data / "go" / "go-2013-07-13.obo.gz")
    model = owlembed.train(ontology)

    def listed() -> list[str]:
        return [found.id for found in owlembed.suggest(ontology, model, top=1000, decisions=[])]

    usual = listed()
    model.survey, pools.MOST_EXACT = None, len(ontology.forms.concepts)
    exact = listed()
    row("bounded search", *(f"{len(set(usual[:k]) & set(exact[:k]))} of the top {k}" for k in (100, 1000)))


def dense(data: Path, folder: Path) -> None:
    """The paper's loss with a dense gradient and torch's Adam. All steps cost the same, so 50 are timed."""
    for name in ("go", "galen", "uberon"):
        train, valid, test = map(owlembed.load, _split(data, name, folder))
        start = time.perf_counter()
        model = owlembed.train(train, recipe="paper", device="cpu")
        ours = time.perf_counter() - start
        mrr = owlembed.evaluate(train, model, test.axioms, valid.axioms)["tasks"]["all"]["filtered"]["mrr"]
        run = _start(train, recipe="paper", steps=5000)
        adam = torch.optim.Adam([run.table.values], lr=run.settings.rate)

        def update(lookup, gradient, _, values=run.table.values, adam=adam):
            values.grad = torch.zeros_like(values).index_add_(0, lookup.rows, gradient)
            adam.step()

        run.table.update = update
        run.advance(2)
        row(
            name,
            "paper recipe",
            mrr,
            f"{ours:.0f} s",
            f"5,000 dense steps: {100 * seconds(run.advance, 50):.0f} s",
        )


def product_rate(data: Path, folder: Path) -> None:
    """The matrix products of a pass of the default recipe over its whole time, against torch's best rate."""
    ontology, settings = owlembed.load(_split(data, "go", folder)[0]), owlembed.Settings()
    method, words = load_method("transbox").of(settings), concept_words(ontology.forms, ontology.names)
    one_pass, counts = (
        Passes(Trainer(method, ontology.forms, CPU, words), ontology.forms.rows),
        ontology.forms.counts(),
    )
    scores = settings.rivals * (2 * counts["nf1"] + counts["nf2"] + 1.5 * counts["nf3"] + counts["nf4"])
    ours = 3 * 2 * (2 * settings.dim + 2) * scores / median(seconds(one_pass) for _ in range(REPEATS))
    square = torch.randn(2048, 2048)
    best = 2 * 2048**3 / min(seconds(torch.mm, square, square) for _ in range(10))
    row("training", f"{ours / 1e9:.0f} GFLOP/s", f"of {best / 1e9:.0f}", ours / best)
