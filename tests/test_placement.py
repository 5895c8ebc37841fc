"""Placing requested terms: parents, relations, definitions, subclasses and duplicates."""

from copy import copy

import numpy as np
import pytest
import torch
from scipy import sparse

import owlembed
from owlembed.changes import Basis, Change, Decided, Kind
from owlembed.experiments.new_terms import best_rank, evaluate_new_terms
from owlembed.logic.terms import NOTHING, SOME, SUBCLASS, names_in
from owlembed.placement.catalogue import Wording
from owlembed.placement.network import blind_to, load_panels
from owlembed.placement.placer import Placer
from owlembed.placement.precedents import Cohesion
from owlembed.placement.requests import TermRequest, read_requests
from owlembed.ranking.sparse import canonical
from owlembed.support.errors import ReadError, UsageError
from owlembed.support.progress import Progress
from tests.helpers import DATA, ORCHARD, hermit, inline, needs_data, save_axioms, write

of = TermRequest.of


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture(scope="module")
def placer(orchard):
    return Placer(orchard)


TOOLS = """format-version: 1.2
ontology: tool
""" + "".join(
    f"\n[Term]\nid: TOOL:{number:04}\n{stanza}\n"
    for number, stanza in enumerate(
        [
            "name: tool",
            'name: saw\ndef: "A tool that cuts with a toothed blade." []\nis_a: TOOL:0000',
            'name: hammer\nsynonym: "mallet" RELATED []\nis_a: TOOL:0000\ndisjoint_from: TOOL:0001',
            'name: claw hammer\nsynonym: "nail puller" EXACT []\nis_a: TOOL:0002',
            "name: small hand saw\nis_a: TOOL:0001",
            'name: large hand saw\ndef: "A hand saw that is large." []\nis_a: TOOL:0001',
            "name: obsolete maul\nis_obsolete: true\nreplaced_by: TOOL:0002",
            "name: blade",
        ]
    )
)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    return Placer(owlembed.load(write(tmp_path_factory.mktemp("tools"), "tool.obo", TOOLS)))


def test_the_definition_places_a_label_of_unknown_words(placer):
    first = placer.place([of("bullace", "A kind of Stone Fruit that is small and round.")])[0]
    assert (first.text, first.weak, first.term) == ("bullace SubClassOf 'stone fruit'", False, "bullace")
    assert [reason.quote for reason in first.reasons if reason.basis == Basis.DEFINITION] == ["Stone Fruit"]
    assert all(row.weak for row in placer.place([of("bullace")]))


def test_a_term_gets_its_most_specific_parent_its_relation_and_its_definition(placer):
    found = placer.place(
        [
            of("kumquat tart", "A tart that is made from the kumquat."),
            of("walnut tea", "A tea that is made from walnuts."),
        ],
        top=5,
    )
    texts = [row.text for row in found]
    assert texts[0] == "'kumquat tart' SubClassOf 'citrus fruit tart'"
    assert "'kumquat tart' SubClassOf 'made from' some kumquat" in texts
    assert "'walnut tea' EquivalentTo tea and ('made from' some walnut)" in texts
    assert [row.rank for row in found if row.term == "walnut tea"] == [1, 2, 3, 4, 5]


def test_kinds_and_top_are_kept(placer):
    request = of("walnut tea", "A tea that is made from walnuts.")
    for kind in (Kind.SUBCLASS, Kind.RELATION, Kind.DEFINITION):
        assert [row.kind for row in placer.place([request], kinds=[kind], top=1)] == [kind]
    with pytest.raises(UsageError, match="is a class"):
        placer.place([request], kinds=[Kind.LINK])


def test_a_sheets_rows_are_new_and_coherent_together(placer, orchard, oracle, tmp_path):
    labels = ["fruit leaf", "tree shrub", "pruning jam", "sour pome", "lemon flower juice", "stone"]
    found, axioms = placer.place(map(of, labels), top=6), set(orchard.axioms)
    assert len(found) > 24
    for row in found:
        assert not orchard.with_axioms(set(axioms)).entails(row.axiom)
        axioms.add(row.axiom)
    empty = {
        (SUBCLASS, iri, NOTHING) for iri in [*orchard.entities["C"], *(term.iri for term in found.terms)]
    }
    assert hermit(oracle, save_axioms(tmp_path / "grown.ofn", axioms), empty, tmp_path) == set()


def test_existing_classes_go_under_it_but_never_its_own_parents(tools):
    texts = [row.text for row in tools.place([of("hand saw", "A saw that is held in the hand.")])]
    assert texts[0] == "'hand saw' SubClassOf saw"
    assert "'large hand saw' SubClassOf 'hand saw'" in texts
    assert not {"'hand saw' SubClassOf 'large hand saw'", "saw SubClassOf 'hand saw'"} & set(texts)


def test_one_request_goes_under_another_without_a_cycle(tools):
    found = tools.place(
        [
            of("firmer", "A chisel with a flat blade."),
            of("chisel", "A tool for wood."),
            of("yin", parent="yang"),
            of("yang", parent="yin"),
        ],
        top=2,
    )
    assert (found[0].text, [term.label for term in found[0].change.new_terms]) == (
        "firmer SubClassOf chisel",
        ["firmer", "chisel"],
    )
    assert len({"yin SubClassOf yang", "yang SubClassOf yin"} & {row.text for row in found}) == 1


@pytest.mark.parametrize(
    ("request_", "existing", "evidence"),
    [
        (of("Claw-Hammers"), "'claw hammer'", "label"),
        (of("hammer, claw"), "'claw hammer'", "same words"),
        (of("nail puller"), "'claw hammer'", "synonym"),
        (of("mallet"), "hammer", "related synonym"),
        (of("ripper", synonyms=["claw hammer"]), "'claw hammer'", "its synonym"),
        (of("serra", "Tool that cuts with toothed blades"), "saw", "same text definition"),
        (of("maul"), "'obsolete maul'", "replaced by hammer"),
    ],
)
def test_a_duplicate_is_named_with_its_evidence(tools, request_, existing, evidence):
    found = tools.place([request_])
    first = found.terms[request_.term][0]
    assert first.text == existing
    assert evidence in first.evidence
    assert all(f"it may exist already, as {existing}" in row.evidence for row in found)


def test_a_narrower_term_is_no_duplicate_and_a_namesake_no_parent(tools):
    found = tools.place([of("sledge hammer", "A hammer with a long handle."), of("claw hammer")])
    assert [len(duplicates) for duplicates in found.terms.values()] == [0, 1]
    assert all(
        row.weak and "SubClassOf 'claw hammer'" not in row.text for row in found if row.term == "claw hammer"
    )


def test_a_logical_definition_that_exists_makes_a_duplicate(placer):
    request = of("must", "A juice that is made from apples.")
    found = placer.place([request], kinds=[Kind.DEFINITION])
    assert "'apple juice'" in [duplicate.text for duplicate in found.terms[request.term]]
    assert not any(row.text.endswith("EquivalentTo juice and ('made from' some apple)") for row in found)


def test_the_requesters_guess_is_judged(tools):
    notes = Notes()
    guesses = ["hammer", "TOOL:0000", "saw", "spanner", "obsolete maul"]
    found = tools.place(
        [of(f"hammer {n}", "A hammer that is heavy.", parent=guess) for n, guess in enumerate(guesses)],
        top=1,
        progress=notes,
    )
    assert {row.text.split(" SubClassOf ")[1] for row in found} == {"hammer"}
    assert "it is the requester's guess" in found[0].evidence
    assert "tool, is broader" in found[1].evidence
    assert "saw, has no row" in found[2].evidence
    assert ["unknown class spanner" in notes.notes[0], "use hammer" in notes.notes[1]] == [True, True]


def test_a_denial_is_no_support(tools):
    found = tools.place([of("mace", "A tool that lacks a blade.")])
    (blade,) = [row for row in found if row.text == "mace SubClassOf blade"]
    assert blade.weak
    assert [(reason.against, reason.quote) for reason in blade.reasons if reason.quote] == [
        (True, "that lacks a blade")
    ]


def test_decisions_are_respected(tools):
    request = of("sledge hammer", "A hammer with a long handle.")
    first = tools.place([request])[0]
    rejected = tools.place(
        [request], decided=Decided(rejected=(first.axiom,), withheld=frozenset([Change.add(first.axiom)]))
    )
    assert rejected
    assert not any(
        "SubClassOf hammer" in row.text or "SubClassOf 'claw hammer'" in row.text for row in rejected
    )


def test_a_bad_row_is_named_and_two_definitions_make_two_terms(tools, tmp_path):
    sheet = "\ufeffLabel;Definition;Synonyms\r\nplane;A tool for wood.;jack| smoother\r\n;No label.;\r\nplane;A blade that flies.;\r\nplane;A tool for wood.;trying plane\r\n"
    notes = Notes()
    found = tools.place(read_requests(write(tmp_path, "requests.csv", sheet), notes), top=1, progress=notes)
    assert [term.synonyms for term in found.terms] == [("jack", "smoother", "trying plane"), ()]
    assert [row.text for row in found] == ["plane SubClassOf tool", "plane SubClassOf blade"]
    assert "row 3 is left out" in notes.notes[0]
    with pytest.raises(ReadError, match="no row with a label"):
        read_requests(write(tmp_path, "empty.csv", "label,definition\n,x\n"))


@pytest.mark.parametrize(
    "body",
    [
        "Declaration(Class(:Saw))",
        "SubClassOf(:X_001 :X_002)",
        "SubClassOf(:HandSaw :Saw) EquivalentClasses(:Saw :Serra)",
        "EquivalentClasses(:WoodSaw ObjectIntersectionOf(:Saw ObjectSomeValuesFrom(:cuts :Wood)))",
    ],
)
def test_the_smallest_ontologies_give_an_answer(body):
    placer = Placer(inline(body))
    found = placer.place([of("bow saw", "A saw that cuts wood."), of("鋸"), of("Saw")])
    assert len(found.terms) == 3
    assert all(0 <= row.score <= 1 and row.evidence for row in found)
    assert "Saw" not in body or found[0].text.endswith(("Saw", "Serra"))
    assert len(dict(placer.assess(placer.catalogue.iris, boxes=True))) == len(
        placer.duplicates(placer.catalogue.iris)
    )


def test_an_existing_class_is_judged_without_its_own_axioms(orchard):
    lemon, citrus, tart = (orchard.names.resolve(name, "C") for name in ("lemon", "'citrus fruit'", "tart"))
    nonsense = (SOME, orchard.names.resolve("'made from'", "P"), tart)
    moved = orchard.with_axioms(orchard.axioms - {(SUBCLASS, lemon, citrus)} | {(SUBCLASS, lemon, tart)})
    ((_, scored),) = Placer(moved).assess([lemon], {lemon: [tart, nonsense]}, boxes=True)
    chances = {each.superclass: each.chance for each in scored}
    assert scored[0].superclass == citrus
    assert max(chances[tart], chances[nonsense]) < 0.05


def test_the_classes_of_one_edit_do_not_vouch_for_each_other(tools):
    small, large = (tools.ontology.names.resolve(f"'{size} hand saw'", "C") for size in ("small", "large"))

    def evidence(**options):
        ((_, scored),) = tools.assess([small], **options)
        return " ".join(reason.text for reason in scored[0].reasons())

    assert "'large hand saw'" in evidence()
    assert "'large hand saw'" not in evidence(unseen=[small, large], boxes=True)


def test_boxes_alone_place_by_text_and_compose(placer, orchard):
    catalogue, boxes = placer.catalogue, placer.boxes
    ((answers, _),) = placer.answers([Wording("bullace", "A stone fruit of the plum tree.")], boxes)
    assert catalogue.wordings[answers.comparison.box_scores.argmax()].label == "stone fruit"
    fillers = np.array(
        [[catalogue.ids[orchard.names.resolve(name, "C")] for name in ("'plum tree'", "'lemon tree'", "jam")]]
    )
    part_of = np.full_like(fillers, catalogue.role_ids[orchard.names.resolve("'part of'", "P")])
    assert boxes.relation_scores(answers.comparison.request_boxes, part_of, fillers).argmax() == 0


def test_an_answer_is_repeatable_and_leaves_torch_alone(placer, orchard):
    request, state = of("walnut tea", "A tea that is made from walnuts."), torch.get_rng_state()
    load_panels.cache_clear()
    among_others = [
        row for row in Placer(copy(orchard)).place([of("zzz"), request]) if row.term == "walnut tea"
    ]
    assert [row.text for row in among_others[:3]] == [row.text for row in placer.place([request])][:3]
    assert torch.equal(state, torch.get_rng_state())


@needs_data
def test_a_cached_placer_answers_the_same(tmp_path, monkeypatch):
    monkeypatch.setenv("OWLEMBED_CACHE", str(tmp_path / "cache"))
    path, request = (
        DATA / "cl/cl-base-2022-12-15.obo.gz",
        of("nail fibroblast", "A fibroblast of the nail bed."),
    )
    first = Placer(owlembed.load(path, ignore_imports=True))
    rows = first.place([request]).rows
    for part in ("Precedents", "TextBoxes", "Practice", "Register"):
        monkeypatch.setattr(f"owlembed.placement.placer.{part}.__init__", None)
    second = Placer(owlembed.load(path, ignore_imports=True))
    assert second.place([request]).rows == rows


def test_the_placers_of_one_ontology_share_their_index(placer, orchard):
    assert Placer(orchard, text=False).precedents is placer.precedents


def test_a_workspace_carries_what_was_learnt_over_small_edits(tmp_path, monkeypatch):
    monkeypatch.setenv("OWLEMBED_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("owlembed.support.cache.SMALLEST", 0)
    monkeypatch.setattr("owlembed.placement.placer._MOST_DRIFT", 0.05)
    path, steps = write(tmp_path, "orchard.obo", ORCHARD.read_text()), set()

    class Steps(Progress):
        def step(self, name, *_):
            steps.add(name.split()[0])

    def after(edit, request):
        path.write_text(edit(path.read_text()))
        steps.clear()
        return workspace.place([request])

    def cached():
        return {file: file.stat().st_mtime_ns for file in (tmp_path / "cache").rglob("*.pickle")}

    workspace = owlembed.Workspace(path, progress=Steps())
    workspace.place([of("damson")])
    stored = cached()
    assert {"Learning", "Practising"} <= steps
    assert stored

    added = "\n[Term]\nid: ORCH:0000\nname: bullace\nis_a: ORCH:0024\nrelationship: eaten_in ORCH:0024\n"
    added += "\n[Typedef]\nid: eaten_in\nname: eaten in\n"
    found = after(lambda text: text + added, of("wild kerk", "A bullace that grows wild."))
    assert found[0].text == "'wild kerk' SubClassOf bullace"
    assert any(reason.basis == Basis.EMBEDDING for reason in found[0].reasons)
    assert not {"Learning", "Practising"} & steps

    found = after(lambda text: text.replace("name: bullace", "name: sloe plum"), of("Sloe Plums"))
    assert [duplicate.text for duplicate in next(iter(found.terms.values()))][:1] == ["'sloe plum'"]
    assert workspace.find("sloe")[0].text == "'sloe plum'"
    assert not {"Learning", "Practising"} & steps
    assert cached() == stored

    many = "".join(f"\n[Term]\nid: ORCH:80{n}\nname: gage {n}\nis_a: ORCH:0024\n" for n in range(20))
    after(lambda text: text + many, of("damson"))
    assert {"Learning", "Practising"} <= steps


def test_carried_boxes_are_the_same_for_the_classes_that_an_edit_leaves(placer, orchard):
    lemon = orchard.names.resolve("lemon", "C")
    axioms = {axiom for axiom in orchard.axioms if lemon not in names_in(axiom)}
    later = Placer(orchard.with_axioms(axioms, orchard.entities | {"C": orchard.entities["C"] - {lemon}}))
    carried = placer.boxes.carried_to(later.precedents)
    kept = [placer.catalogue.ids[iri] for iri in later.catalogue.iris]
    assert len(kept) == placer.catalogue.size - 1
    assert torch.allclose(carried.classes.centre, placer.boxes.classes.centre[kept], atol=1e-5)


def test_no_ontology_is_ranked_by_weights_that_saw_it():
    panels = load_panels()
    seen = {namespace for panel in panels for namespace in panel.seen}
    assert "http://purl.obolibrary.org/obo/ENVO_" in seen
    assert {len(blind_to(namespace, panels)) for namespace in seen} == {1}
    assert blind_to("http://example.org/", panels) == panels


def test_cohesion_is_the_mean_cosine_of_two_children():
    view = canonical(sparse.csr_array([[1, 0], [1, 0], [0.6, 0.8], [0, 1]]))
    children = canonical(sparse.csr_array([[0, 1, 1, 1], [0] * 4, [0] * 4, [0] * 4]))
    cohesion = Cohesion(children, view)
    assert cohesion.of_all[0] == pytest.approx((0.6 + 0 + 0.8) / 3)
    assert cohesion.of_others(np.zeros(3, int), np.arange(1, 4)) == pytest.approx([0.8, 0, 0.6], abs=1e-6)


def test_ranks_count_ties_as_half_and_other_right_answers_not_at_all():
    scored = [("a", 3), ("b", 2), ("c", 2), ("d", 2), ("e", 1)]
    assert [best_rank(scored, right) for right in (["a"], ["b", "c"], ["e"], ["f"])] == [1, 2.5, 5, np.inf]


def test_evaluate_reports_new_terms_with_and_without_definitions(cli, model_folder, tmp_path):
    new = '\n[Term]\nid: ORCH:9001\nname: bullace\ndef: "A stone fruit that is small." []\nis_a: ORCH:0024\n'
    later = write(tmp_path, "later.obo", ORCHARD.read_text() + new)
    report = cli("evaluate", ORCHARD, "--later", later, "--model", model_folder, "--json").json
    assert report["defined_new_terms"] == {"added": 1, "hits@1": 1, "hits@10": 1, "mrr": 1}
    assert report["new_terms"]["hits@1"] == 0


@needs_data
def test_a_real_release_is_foreseen():
    earlier, later = (
        owlembed.load(DATA / f"small/pato/pato-{name}.obo.gz", ignore_imports=True)
        for name in ("2015-11-18", "base-2025-05-14")
    )
    report = evaluate_new_terms(Placer(earlier), later)
    assert report["defined_new_terms"]["added"] == 109
    assert report["defined_new_terms"]["hits@1"] > 0.55
    assert report["new_terms"]["hits@1"] > 0.29
