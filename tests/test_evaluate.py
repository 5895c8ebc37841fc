import numpy as np
import pytest
import torch
from scipy import sparse

import owlembed
from owlembed.embedding.ranks import Shortlists, answer_ranks, metrics, ranks_among
from tests.helpers import ORCHARD, T, axioms, inline, ofn, save_axioms, write

MEASURES = {"hits@1", "hits@10", "hits@100", "mrr", "mean_rank", "median_rank", "auc"}


def test_ties_count_half():
    scores = torch.tensor([[3.0, 2, 2, 2, 1], [0, 0, 0, 0, 0], [-1, -5, -2, -3, -4]])
    none = np.zeros((3, 0), np.int64)
    found = ranks_among(scores, np.array([1, 4, 0]), none[0], none, sparse.csr_array((3, 5)))
    assert found["raw"].tolist() == [3, 3, 1]


def test_metrics_from_worked_ranks():
    found = metrics(np.array([1.0, 4, 101]), np.array([101.0, 101, 101]))
    expected = [1 / 3, 2 / 3, 2 / 3, (1 + 1 / 4 + 1 / 101) / 3, 106 / 3, 4, (1 + 0.97 + 0) / 3]
    assert list(found.values()) == pytest.approx(expected)


class Descending:
    """Concept 0 scores best, then 1, and so on."""

    size, device = 1, torch.device("cpu")

    def answer_scores(self, form, rows):
        return -torch.arange(8.0).repeat(len(rows), 1)


def test_filtering_removes_only_the_same_querys_other_answers():
    rows, candidates = np.array([[2, 6], [3, 6]]), np.arange(8) > 1
    known = np.array([[2, 3], [2, 4], [2, 6], [2, 7], [3, 6], [5, 2]])
    found = answer_ranks(Descending(), "nf1", rows, known, candidates)
    assert [found[key].tolist() for key in ("raw", "filtered", "filtered_pool")] == [[4, 4], [2, 4], [2, 5]]
    first = np.array([0, 0, 1]), np.array([6, 7, 7]), np.array([-9, -2, -50], np.float32)
    assert answer_ranks(Descending(), "nf1", rows, known, candidates, Shortlists(*first))["raw"].tolist() == [
        2,
        5,
    ]


def test_a_holdout_shares_no_axiom_with_its_training_part(orchard):
    rest, test = owlembed.holdout(orchard, 0.2, seed=3)
    assert test == owlembed.holdout(orchard, 0.2, seed=3)[1]
    assert not set(test) & set(rest.forms.axioms())
    assert len(test) + sum(rest.forms.counts().values()) == sum(orchard.forms.counts().values())


def test_holdout_reports_every_form(cli):
    tasks = cli("evaluate", ORCHARD, "--holdout", 0.2, "--dim", 32, "--json").json["tasks"]
    assert list(tasks) == ["nf1", "nf2", "nf3", "nf4", "all"]
    assert 2 * tasks["all"]["n"] == sum(task["n"] for task in tasks.values())
    assert all(task["raw"].keys() == task["filtered"].keys() == MEASURES for task in tasks.values())
    assert tasks["all"]["filtered"]["mrr"] >= tasks["all"]["raw"]["mrr"] > 0.3


def test_a_test_file_that_overlaps_training_is_not_counted(cli, orchard, model_folder, tmp_path):
    extra = f"\nplum SubClassOf 'stone fruit'\nSubClassOf(<{T}X> <{T}Y>)"
    test = write(tmp_path, "t.txt", ORCHARD.with_name("orchard-gaps.txt").read_text() + extra)
    report = cli("evaluate", ORCHARD, "--test", test, "--model", model_folder, "--json").json
    assert (report["tasks"]["all"]["n"], report["left_out"]) == (10, {"in_training": 1, "unrankable": 1})
    assert report["tasks"]["all"]["filtered"]["hits@10"] == 1


def test_a_later_release_that_fills_the_gaps(cli, orchard, model_folder, tmp_path):
    lines = ORCHARD.with_name("orchard-gaps.txt").read_text().splitlines()[1:]
    later = save_axioms(tmp_path / "later.ofn", orchard.axioms | set(map(orchard.parse_axiom, lines)))
    found = cli("evaluate", ORCHARD, "--later", later, "--model", model_folder, "--json").json["later"]
    assert [(found[kind]["added"], found[kind]["hits@10"]) for kind in ("subclass", "relation")] == [
        (6, 1),
        (4, 1),
    ]
    assert 0.06 <= found["subclass"]["confirmed@100"] <= 0.08
    assert (found["definition"]["added"], found["definition"]["mrr"]) == (0, None)


def test_the_frequency_baseline_and_the_spread_of_a_comparison(cli, tmp_path):
    facts = " ".join(
        f"ClassAssertion({cls} :i{i})"
        for i, cls in enumerate([":A", ":A", ":A", ":B", "owl:Thing", "owl:Thing"])
    )
    source = write(tmp_path, "_train_x", ofn("SubClassOf(:A :C) SubClassOf(:B :C)" + facts))
    test = write(
        tmp_path, "_test_x", ofn("ClassAssertion(:B :new) ClassAssertion(owl:Thing :i0) SubClassOf(:D :C)")
    )
    options = ["compare", source, "--test", test, "--method", "elbe:steps=5,dim=4", "--seeds", 2]
    rows = cli(*options, "--rank-thing", "--json").json["methods"]
    # B is behind A and Thing. For i0, A is filtered out, so Thing comes first.
    tasks = rows["frequency"]["tasks"]
    assert [tasks[task]["mrr"]["mean"] for task in ("membership", "subsumption")] == [pytest.approx(2 / 3), 1]
    assert rows["elbe:steps=5,dim=4"]["tasks"]["all"]["mean_rank"]["sd"] > 0
    plain = cli(*options)
    assert [line.split()[:3] for line in plain.out.splitlines() if "frequency" in line] == [
        ["frequency", "1.000", "0.500"]
    ]


def test_complex_tasks_rank_classes_and_the_test_sets_expressions():
    ontology = inline("SubClassOf(:A ObjectSomeValuesFrom(:r :B)) SubClassOf(:C :D)")
    model = owlembed.train(ontology, method="elbe", dim=1, steps=1, device="cpu")
    forms, places = ontology.forms, {"A": 0, "B": 10, "C": 13, "D": 7.5, "r": 2}
    model.embedding.values[2:, 0] = torch.tensor(
        [places[name[len(T) :]] for name in (*forms.concepts[2:], *forms.roles)]
    )
    # ∃r.B lies at 8, ∃r.C at 11 and ∃r.A at -2.
    test = axioms("""SubClassOf(ObjectSomeValuesFrom(:r :B) :B) SubClassOf(ObjectSomeValuesFrom(:r :A) :A)
        SubClassOf(:A ObjectSomeValuesFrom(:r :C))""")
    tasks = owlembed.evaluate_complex(ontology, model, test)["tasks"]
    ranks = {
        task: (found["n"], found["raw"]["mean_rank"], found["filtered"]["mean_rank"])
        for task, found in tasks.items()
    }
    assert ranks.pop("all")[0] == 6
    assert ranks == {
        "* ⊑ ?A": (2, 1.5, 1.5),
        "?A ⊑ *": (1, 4, 4),
        "* ⊑ ?C": (1, 3, 2),
        "?C ⊑ *": (2, 1.5, 1.5),
    }


def test_a_complex_test_set_is_saved_and_reused(cli, model_folder):
    made = cli(
        "evaluate", ORCHARD, "--complex", "--save-test", "set.txt", "--model", model_folder, "--json"
    ).json
    assert (
        made
        == cli("evaluate", ORCHARD, "--complex", "--test", "set.txt", "--model", model_folder, "--json").json
    )
    assert made["tasks"]["all"]["n"] > 0
    refused = cli(
        "evaluate", ORCHARD, "--complex", "--test", "set.txt", "--method", "box2el", "--set", "steps=1"
    )
    assert "box2el cannot score a nested expression" in refused.err
