"""A large ontology's list starts from the survey that training took. Here the example stands in for one."""

import json

import numpy as np
import pytest

import owlembed
from owlembed.changes import Decided, Kind, axiom_id
from owlembed.gaps.suggester import Suggester
from owlembed.ranking import survey
from owlembed.ranking.space import SearchSpace
from owlembed.ranking.tables import OntologyTables, own_subjects
from owlembed.suggestions.candidates import axiom_of
from owlembed.suggestions.request import Request
from owlembed.suggestions.whole import as_candidates, scored_triples
from tests.helpers import ORCHARD, write
from tests.test_ranker import STORED


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr(survey, "FEWEST_CLASSES", 100)


@pytest.fixture(scope="module")
def surveyed(orchard):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "FEWEST_CLASSES", 100)
        return owlembed.train(orchard, dim=32, device="cpu")


def without_survey(model):
    return owlembed.Model(**vars(model) | {"survey": None})


def rescored(model, ontology):
    changed = own_subjects(ontology) & ~model.survey.unchanged(OntologyTables.of(ontology, words=True))
    return {ontology.names.label(ontology.forms.concepts[cls]) for cls in np.flatnonzero(changed)}


def edited(tmp_path, old, new):
    text = ORCHARD.read_text()
    assert old in text
    return owlembed.load(write(tmp_path, "edited.obo", text.replace(old, new, 1)))


def good_rows(found):
    return {row.text: row.score for row in found if not row.weak}


def test_only_a_large_ontology_is_surveyed(orchard, model):
    assert model.survey is None
    assert owlembed.train(orchard, dim=4, passes=1, survey=False).survey is None


@pytest.mark.parametrize("kinds", [(), ["subclass"], ["relation"]])
def test_the_list_is_as_if_all_were_scored(orchard, surveyed, kinds):
    assert rescored(surveyed, orchard) == set()
    ours, exact = (owlembed.suggest(orchard, m, kinds=kinds) for m in (surveyed, without_survey(surveyed)))
    assert good_rows(ours) == pytest.approx(good_rows(exact), abs=0.01)
    assert len(good_rows(ours)) > 1


def test_it_is_saved_with_the_model(orchard, surveyed):
    surveyed.save("m")
    opened = owlembed.load_model("m", "cpu")
    for name, array in surveyed.survey.as_arrays().items():
        assert np.array_equal(opened.survey.as_arrays()[name], array)
    assert owlembed.suggest(orchard, opened) == owlembed.suggest(orchard, surveyed)


def test_a_new_term_is_scored_with_the_classes_that_it_bears_on(orchard, surveyed, tmp_path):
    stone, jam = (orchard.names.curie(orchard.names.resolve(name, "C")) for name in ("stone fruit", "jam"))
    # Their IRIs sort first, so every other class gets another number.
    terms = f"[Term]\nid: A:1\nname: sloe\nis_a: {stone}\n\n[Term]\nid: A:2\nname: sloe jam\nis_a: {jam}\n\n[Term]"
    ontology = owlembed.load(edited(tmp_path, "[Term]", terms).path, own=["A", "ORCH"])
    updated = owlembed.update(surveyed, ontology)
    assert rescored(updated, ontology) == {"sloe", "sloe jam", "stone fruit", "jam"}
    ours, exact = (owlembed.suggest(ontology, m) for m in (updated, without_survey(updated)))
    assert "'sloe jam' SubClassOf 'stone fruit jam'" in good_rows(ours)
    assert good_rows(ours) == pytest.approx(good_rows(exact), abs=0.01)


def test_a_renamed_term_is_scored_with_the_classes_that_name_it(surveyed, tmp_path):
    ontology = edited(tmp_path, "name: plum\n", "name: gage\n")
    changed = rescored(owlembed.update(surveyed, ontology), ontology)
    assert {"gage", "plum jam"} <= changed
    assert "lemon peel" not in changed


def test_an_obsolete_term_leaves_the_candidates(surveyed, tmp_path):
    ontology = edited(tmp_path, "name: stone fruit jam\n", "name: stone fruit jam\nis_obsolete: true\n")
    updated = owlembed.update(surveyed, ontology)
    triples, _ = scored_triples(
        updated.scorer(ontology), own_subjects(ontology), {Kind.SUBCLASS}, survey=updated.survey
    )
    assert ontology.eligible[triples.targets].all()
    assert (np.diff(triples.keys(ontology.forms)) > 0).all()
    assert not any(ontology.entails(axiom_of(ontology.forms, *row)) for row in zip(*triples, strict=True))


def test_decisions_shift_the_surveyed_scores(orchard, surveyed):
    first, second, *_ = owlembed.suggest(orchard, surveyed)
    decided = Decided(accepted=(first.axiom,), rejected=(second.axiom,))
    request = Request.of(orchard, query=None, kinds=(), top=20)
    ours, exact = (
        Suggester(orchard, m, decided).answer(request) for m in (surveyed, without_survey(surveyed))
    )
    assert good_rows(ours) == pytest.approx(good_rows(exact), abs=0.01)
    assert not {first.text, second.text} & {row.text for row in ours}


def test_a_list_does_not_search_again_for_unchanged_classes(orchard, surveyed, monkeypatch):
    expected = owlembed.suggest(orchard, surveyed)
    monkeypatch.setattr(SearchSpace, "best", lambda *_: pytest.fail("it searched"))
    assert owlembed.suggest(orchard, surveyed) == expected


def test_a_model_of_version_4_opens_with_its_survey():
    ontology = owlembed.load(STORED / "v1/orchard.obo.gz")
    model = owlembed.load_model(STORED / "model-v4/surveyed", "cpu")
    expected = json.loads((STORED / "model-v4/scores.json").read_text())
    assert rescored(model, ontology) == set()
    scorer, kinds = model.scorer(ontology), {Kind.SUBCLASS, Kind.RELATION}
    for taken in (None, model.survey):
        triples, scores = scored_triples(scorer, own_subjects(ontology), kinds, survey=taken)
        found = {axiom_id(row.axiom): row.score for row in as_candidates(scorer, triples, scores)}
        assert {key: found[key] for key in expected["list"]} == pytest.approx(expected["list"], rel=0.1)
    assert len(found) == expected["candidates"]
