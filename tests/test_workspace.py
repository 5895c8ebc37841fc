import gc
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import owlembed
from owlembed.support.process import paused_gc
from tests.helpers import ORCHARD, ofn, write

PLUM = "'plum jam' SubClassOf 'stone fruit jam'"
QUERIES = [
    "'plum jam' SubClassOf ?",
    "? SubClassOf 'stone fruit jam'",
    "jam and 'made from' some pome",
    "'orange peel' SubClassOf ? some ?",
    "tea SubClassOf 'made from' some (leaf and 'part of' some ?)",
    "'pear tart' SubClassOf 'pome tart'",
]


def test_it_notices_an_edit_to_the_file_or_to_an_import(tmp_path):
    base = write(tmp_path, "base.ofn", ofn("SubClassOf(:B :C) SubClassOf(:D :E)", "<urn:base>"))
    root = write(tmp_path, "root.ofn", ofn("Import(<urn:base>) SubClassOf(:A :B)"))
    workspace = owlembed.Workspace(root)
    first = workspace.ontology
    assert (workspace.judge("A SubClassOf C"), workspace.ontology) == ("entailed", first)
    before = base.stat()
    base.write_text(base.read_text().replace(":B :C", ":C :B"))
    os.utime(base, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert workspace.judge("A SubClassOf C") == "new"
    root.write_text("Ontology(SubClassOf(")
    with pytest.raises(owlembed.OwlembedError):
        workspace.judge("A SubClassOf C")
    root.write_text(ofn("SubClassOf(:A :C)"))
    assert workspace.explain("A SubClassOf C") == [workspace.ontology.parse_axiom("A SubClassOf C")]


def test_the_model_follows_an_edit(model, tmp_path):
    source = shutil.copy(ORCHARD, tmp_path)
    workspace = owlembed.Workspace(source, model=model)
    assert workspace.suggest(QUERIES[0])[0].text == PLUM
    parent = workspace.ontology.names.curie(workspace.ontology.parse_axiom(PLUM)[2])
    text = ORCHARD.read_text().replace("name: plum jam\n", f"name: plum jam\nis_a: {parent}\n")
    write(tmp_path, ORCHARD.name, text)
    assert PLUM not in [row.text for row in workspace.suggest(QUERIES[0])]
    assert workspace.model is not model
    assert os.listdir() == [ORCHARD.name]


def test_decisions_count_at_once(model):
    workspace = owlembed.Workspace(ORCHARD, model=model, review="week")
    workspace.write_review(workspace.suggest(QUERIES[0]))
    with workspace.reviewing(who="curator") as review:
        review.reject(PLUM)
    assert PLUM not in [row.text for row in workspace.suggest(QUERIES[0])]
    assert workspace.decided is workspace.decided
    owlembed.open_review("week").reopen(PLUM)
    assert workspace.suggest(QUERIES[0])[0].text == PLUM


def test_eight_threads_get_the_answers_that_one_gets(model):
    def workspace():
        return owlembed.Workspace(ORCHARD, model=model, review="week")

    first = workspace()
    first.write_review(first.suggest(top=5))
    with first.reviewing() as review:
        review.accept(1)
        review.reject(2)
    alone = {query: workspace().suggest(query) for query in QUERIES}
    asked = [*QUERIES, *reversed(QUERIES)] * 3
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(workspace().suggest, asked)) == [alone[query] for query in asked]


@pytest.mark.parametrize("collecting", [True, False])
def test_a_call_leaves_the_process_as_it_found_it(monkeypatch, collecting):
    def state():
        torch_settings = (
            torch.get_num_threads(),
            torch.get_float32_matmul_precision(),
            torch.is_grad_enabled(),
        )
        return gc.isenabled(), gc.get_threshold(), torch_settings, torch.get_rng_state().tolist()

    monkeypatch.setattr("owlembed.support.process.ctypes.CDLL", lambda *_: pytest.fail("malloc was tuned"))
    monkeypatch.setattr(gc, "freeze", lambda: pytest.fail("the collector was frozen"))
    gc.enable() if collecting else gc.disable()
    try:
        before, ontology = state(), owlembed.load(ORCHARD)
        owlembed.suggest(ontology, owlembed.train(ontology, dim=8, passes=1), top=3)
        assert state() == before
    finally:
        gc.enable()


def test_pauses_that_overlap_restore_the_collector():
    first, second = paused_gc(), paused_gc()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert not gc.isenabled()
    second.__exit__(None, None, None)
    assert gc.isenabled()
