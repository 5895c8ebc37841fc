import json
import subprocess
import sys
from dataclasses import asdict
from itertools import product
from pathlib import Path

import optuna
import pytest

import owlembed
from owlembed.embedding.plugins import installed_methods
from owlembed.experiments import tuning
from owlembed.logic.terms import functional
from owlembed.support.errors import ModelError
from tests.helpers import ORCHARD, ofn, write

GAPS = ORCHARD.with_name("orchard-gaps.txt")
QUICK = {"recipe": "paper", "steps": 2, "device": "cpu"}
GRID = {"dim": [2, 4], "margin": [0, 0.1]}


def points(found):
    return sorted(tuple(trial["settings"].values()) for trial in found.trials)


def fail_on(monkeypatch, call, error):
    calls = []

    def train(*arguments, **options):
        calls.append(arguments[1])
        if call in (len(calls), None):
            raise error
        return owlembed.train(*arguments, **options)

    monkeypatch.setattr(tuning, "train", train)
    return calls


def test_train_reads_the_best_settings_and_gets_their_score(cli, orchard):
    arguments = (
        "tune",
        ORCHARD,
        "--valid",
        GAPS,
        "--recipe",
        "paper",
        "--steps",
        20,
        "--dim",
        8,
        "--device",
        "cpu",
    )
    report = cli(*arguments, "--trials", 8, "--json").json
    trials, written = report["trials"], json.loads(Path("orchard.settings.json").read_text())
    assert written == report["settings"] == {"method": "transbox", "recipe": "paper", "steps": 20, "dim": 8} | trials[0]["settings"]  # fmt: skip
    assert [trial["mrr"] for trial in trials] == sorted((trial["mrr"] for trial in trials), reverse=True)
    first = next(trial["settings"] for trial in trials if trial["number"] == 0)
    assert first.items() < asdict(owlembed.Settings(recipe="paper", steps=20)).items()  # the defaults compete
    assert (len(trials), "dim" in first, report["storage"]) == (8, False, "sqlite:///orchard.tuning.db")
    assert cli("train", ORCHARD, "--settings", "orchard.settings.json", "--device", "cpu").code == 0
    measured = cli(
        "evaluate", ORCHARD, "--test", GAPS, "--model", "orchard.owlembed", "--device", "cpu", "--json"
    )
    assert measured.json["tasks"]["all"]["filtered"]["mrr"] == pytest.approx(trials[0]["mrr"])
    again = cli(*arguments, "--trials", 9)
    assert ("8 of 9 trials already" in again.err, "best of 9 trials" in again.out) == (True, True)


def test_a_hold_out_is_not_trained_on(orchard, monkeypatch):
    seen = []
    monkeypatch.setattr(
        tuning, "train", lambda known, *a, **k: seen.append(known) or owlembed.train(known, *a, **k)
    )
    owlembed.tune(orchard, trials=1, holdout=0.2, seed=3, passes=1, ranker=False, dim=4)
    rest, held_out = owlembed.holdout(orchard, 0.2, seed=3)
    assert (seen[0].fingerprint, seen[0].axioms & set(held_out)) == (rest.fingerprint, set())


def test_the_papers_grid_is_tried_once_without_what_is_fixed(orchard):
    found = owlembed.tune(orchard, space="paper", trials=99, dim=4, **QUICK)
    assert points(found) == list(product([0, 0.05, 0.1, 0.15], [0.0005, 0.005, 0.01]))


@pytest.mark.parametrize("method", installed_methods())
def test_each_default_space_is_valid_and_holds_the_defaults(method):
    base = owlembed.Settings(method=method)
    (point,), is_grid = tuning._plan(
        tuning._checked_space("default", {"method": method, "recipe": base.recipe}), base
    )
    assert (point["rate"], is_grid) == (base.rate, False)


def test_unrelated_runs_never_share_a_study(orchard):
    def run(ontology=orchard, **changes):
        return owlembed.tune(
            ontology, **QUICK | {"space": GRID, "trials": 1, "storage": "sqlite:///s.db"} | changes
        )

    edited = orchard.with_axioms(orchard.axioms - {min(orchard.axioms, key=functional)})
    runs = [run(), run(edited), run(method="elbe"), run(space={"dim": [2, 3]}), run(holdout=0.2), run(steps=3), run(seed=1)]  # fmt: skip
    assert len({found.study for found in runs}) == len(runs)
    assert run(space={"margin": [0.0, 0.1], "dim": [2, 4]}) == runs[0]


@pytest.mark.parametrize("space", [GRID, {"dim": {"low": 2, "high": 300}}])
def test_an_interrupted_search_goes_on(orchard, monkeypatch, space):
    calls = fail_on(monkeypatch, 3, KeyboardInterrupt)
    options = QUICK | {"space": space, "trials": 4, "output": "best.json"}
    with pytest.raises(KeyboardInterrupt):
        owlembed.tune(orchard, **options)
    assert json.loads(Path("best.json").read_text())["dim"] in (calls[0].dim, calls[1].dim)
    assert (len(set(points(owlembed.tune(orchard, **options)))), len(calls)) == (4, 5)


def test_a_range_with_few_values_ends(orchard):
    found = owlembed.tune(orchard, space={"dim": {"low": 2, "high": 3}}, trials=5, **QUICK)
    assert set(points(found)) == {(2,), (3,)}


def test_a_trial_that_diverges_does_not_end_the_search(orchard, monkeypatch):
    fail_on(monkeypatch, 1, ModelError("diverged"))
    assert [t["mrr"] is None for t in owlembed.tune(orchard, space=GRID, **QUICK).trials] == [False] * 3 + [
        True
    ]
    fail_on(monkeypatch, None, ModelError("diverged"))
    with pytest.raises(ModelError, match="all 4 trials failed"):
        owlembed.tune(orchard, space=GRID, seed=1, **QUICK)


WORKER = """
import pathlib, sys, time, optuna, owlembed
from owlembed.experiments import tuning

def meet(place):
    pathlib.Path(place + sys.argv[2]).touch()
    while len(list(pathlib.Path().glob(place + "?"))) < 2:
        time.sleep(0.01)

def train(*arguments, **options):
    meet("training")
    return owlembed.train(*arguments, **options)

tuning.train = train
meet("starting")
from owlembed.cli.main import run
run(["tune", sys.argv[1], *"--recipe paper --steps 2 --space space.json --storage sqlite:///s.db --json".split()])
"""


def test_two_processes_share_a_study(tmp_path):
    write(tmp_path, "space.json", json.dumps({"dim": [2, 3, 4, 5, 6, 7]}))
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, ORCHARD, name], stdout=subprocess.PIPE)
        for name in "ab"
    ]
    try:
        first, second = (json.loads(worker.communicate(timeout=120)[0]) for worker in workers)
    finally:
        for worker in workers:
            worker.kill()
    assert (first["study"], first["settings"]) == (second["study"], second["settings"])
    assert optuna.get_all_study_names("sqlite:///s.db") == [first["study"]]
    dims = [
        trial.params["dim"] for trial in optuna.load_study(study_name=None, storage="sqlite:///s.db").trials
    ]
    assert (sorted(dims[:6]), len(dims) <= 7) == ([2, 3, 4, 5, 6, 7], True)


@pytest.mark.parametrize(
    ("options", "space", "code", "message"),
    [
        ("--space wide", None, 2, "unknown space"),
        ("--space paper", None, 2, "goes with --recipe paper"),
        ("--space s.json", {"rate": {"low": 0, "high": 1, "log": True}}, 2, "start above 0"),
        ("--space s.json", {"rate": []}, 2, "needs choices"),
        ("--space s.json", {"dim": [8, 0]}, 2, "dim must be"),
        ("--space s.json", {"seed": [1, 2]}, 2, "cannot be searched"),
        ("--space s.json --dim 8", {"dim": [2, 4]}, 2, "nothing to search"),
        ("--space s.json -o s.json", {"dim": [2, 4]}, 2, "one of the inputs"),
        ("--valid v.txt --holdout 0.1", None, 2, "at most one"),
        ("--storage study.db", None, 2, "database URL"),
        ("--storage sqlite:///absent/s.db", None, 1, "cannot open the storage"),
        ("--storage nosuch://me:secret@/db", None, 1, "me:***@"),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, options, space, code, message):
    file = write(tmp_path, "s.json", json.dumps(space))
    result = cli("tune", ORCHARD, *options.split())
    assert (result.code, message in result.err, list(tmp_path.iterdir())) == (code, True, [file]), result.err


def test_the_ontology_is_kept_and_the_extra_is_named(cli, tmp_path, monkeypatch):
    source = write(tmp_path, "o.ofn", ofn("SubClassOf(:A :B)"))
    assert "is the ontology" in cli("tune", source, "-o", source).err
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "pip install optuna" in cli("tune", ORCHARD).err
