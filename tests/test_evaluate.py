import numpy as np
import pytest
import torch
from scipy import sparse

import owlembed
from owlembed.evaluation.ranks import answer_ranks, metrics, ranks_among
from tests.helpers import ORCHARD, T, save_axioms, write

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
    assert answer_ranks(Descending(), "nf1", rows, known, candidates, first)["raw"].tolist() == [2, 5]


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
