"""Every method on the frozen splits, on complex axioms and on SemREC; and the times on a GPU."""

import time
from pathlib import Path

import torch

import owlembed
from benchmarks.common import arguments, row
from owlembed.embedding.plugins import installed_methods
from owlembed.embedding.settings import Aggregate, Settings
from owlembed.experiments.comparison import Frequency, summary
from owlembed.experiments.heldout import Questions
from owlembed.experiments.split import read_split
from owlembed.logic.normal import CLASS_FORMS

SOURCES = {"go": "go/go.owl.gz", "galen": "galen/galen.owl.gz", "uberon": "uberon/uberon-2015-04-23.obo.gz"}
REGIONS = ["elem", "emelpp", "elbe", "boxel", "box2el"]
GRAPHS = [name for name in installed_methods() if name.startswith(("owl2vec", "cate"))]
GROUPS = {
    "transbox": {
        "default": Settings(),
        "paper": Settings(recipe="paper"),
        "paper, 5000": Settings(recipe="paper", steps=5000),
    },
    "regions": {name: Settings(method=name) for name in REGIONS},
    **{
        family: {name: Settings(method=name) for name in GRAPHS if name.startswith(family)}
        for family in ("owl2vec", "cate")
    },
}
COMPLEX = {
    "default": Settings(ranker=False),
    **{
        f"paper, enhance={enhance}, extended={extended}": Settings(
            recipe="paper", enhance=enhance, extended=extended
        )
        for enhance in (True, False)
        for extended in (True, False)
    },
    **{name: Settings(method=name) for name in ("elbe", "boxel")},
}


def _split(data: Path, name: str):
    if name in SOURCES:
        folder = data / "splits" / name
        return read_split(owlembed.load(folder / "train.ofn.gz"), folder / "test.ofn.gz")
    train, test = (data / "semrec" / name / f"_{part}_{name}.gz" for part in ("train", "test"))
    return read_split(owlembed.load(train), test).with_all_names(rank_thing=True)


def compare(data: Path, name: str, group: str) -> None:
    ontology, test, valid = _split(data, name)
    seeds = 3 if group == "transbox" and name not in SOURCES else 1
    for method, settings in GROUPS[group].items():
        report = owlembed.compare(ontology, {method: settings}, test, valid, seeds=seeds)
        for label, found in report["methods"].items():
            cells = (
                f"{task} {m['mrr']['mean']:.3f}±{m['mrr']['sd']:.3f} ({m['hits@10']['mean']:.3f})"
                for task, m in found["tasks"].items()
            )
            if label == method or method == "default":
                row(name, label, *cells, f"{found['seconds']['mean']:.0f} s")


def ensembles(data: Path, name: str) -> None:
    ontology, test, valid = _split(data, name)
    questions = Questions(ontology.forms, test, valid)
    for method in ("elem", "elbe", "box2el"):
        settings = Settings(method=method, membership="similarity", steps=500)
        members = [owlembed.train(ontology, settings, valid=valid, seed=seed) for seed in range(10)]
        models = {"one": members[0]} | {way: owlembed.combine(members, way) for way in Aggregate}
        tasks = {way: questions.measure(ontology, model)["tasks"] for way, model in models.items()}
        for task in ("subsumption", "membership"):
            row(
                name,
                method,
                task,
                *(f"{way} {found[task]['filtered']['mrr']:.3f}" for way, found in tasks.items()),
            )


def published_filter(data: Path, name: str) -> None:
    """SemREC's ranks leave out only the answers in the training file."""
    ontology, test, valid = _split(data, name)
    questions = Questions(ontology.forms, test, valid)
    questions.known = ontology.forms.rows
    runs = {
        "frequency": [questions.report(Frequency(ontology.forms), CLASS_FORMS)],
        "default": [questions.measure(ontology, owlembed.train(ontology, seed=seed)) for seed in range(3)],
    }
    for label, reports in runs.items():
        found = summary(reports)
        row(
            name,
            label,
            "published filter",
            *(found[t]["mrr"][key] for t in ("subsumption", "membership") for key in ("mean", "sd")),
        )


def complex_axioms(data: Path, name: str) -> None:
    ontology = owlembed.load(data / SOURCES[name])
    test = owlembed.complex_axioms(ontology)
    for label, settings in COMPLEX.items():
        tasks = owlembed.evaluate_complex(ontology, owlembed.train(ontology, settings), test)["tasks"]
        overall = tasks["all"]
        cells = (f"{found['filtered']['mrr']:.3f} ({found['n']})" for found in tasks.values())
        row(
            name,
            label,
            *cells,
            overall["filtered"]["hits@10"],
            f"raw {overall['raw']['hits@10']:.2f} / {overall['raw']['mrr']:.2f}",
        )


def times(data: Path, name: str) -> None:
    """After loading and normalising, with the GPU to itself."""
    torch.zeros(1, device="cuda")
    for label, settings in (("default", Settings()), ("paper, 5000", Settings(recipe="paper", steps=5000))):
        ontology = owlembed.load(data / SOURCES[name])
        assert ontology.forms
        start = time.perf_counter()
        model = owlembed.train(ontology, settings, device="cuda")
        row(
            name,
            label,
            f"{time.perf_counter() - start:.1f} s",
            f"{torch.cuda.max_memory_allocated() / 2**30:.1f} GB",
        )
        if model.ranker:
            start = time.perf_counter()
            owlembed.suggest(ontology, model, top=1000)
            row(name, "the list", f"{time.perf_counter() - start:.1f} s")


PARTS = {
    **{f"{name}-{group}": (compare, name, group) for name in SOURCES for group in ("transbox", "regions")},
    **{f"uberon-{group}": (compare, "uberon", group) for group in ("owl2vec", "cate")},
    **{f"{name}-complex": (complex_axioms, name) for name in SOURCES},
    **{
        f"semrec{n}-{group}": (compare, f"OWL2Bench{n}", group)
        for n in (1, 2)
        for group in ("transbox", "owl2vec", "cate")
    },
    **{f"semrec{n}-ensembles": (ensembles, f"OWL2Bench{n}") for n in (1, 2)},
    **{f"semrec{n}-filter": (published_filter, f"OWL2Bench{n}") for n in (1, 2)},
    **({"go-times": (times, "go")} if torch.cuda.is_available() else {}),
}

if __name__ == "__main__":
    options = arguments(__doc__, list(PARTS))
    for part in options.only:
        function, *rest = PARTS[part]
        function(options.data, *rest)
