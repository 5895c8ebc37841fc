import re

import numpy as np
import pytest

import owlembed
from owlembed.ontology.axiom_list import read_axioms
from owlembed.ranking.structure import IS_A
from owlembed.ranking.tables import OntologyTables
from owlembed.ranking.triples import Triples
from owlembed.suggestions.candidates import Candidate
from owlembed.suggestions.vetting import vet
from owlembed.support.errors import QueryError
from tests.helpers import ORCHARD, assert_sound, axiom, inline

QUERIES = {
    "jam and 'made from' some 'stone fruit'": r"(.* SubClassOf )?jam and \('made from' some 'stone fruit'\)( SubClassOf .*)?",
    "'plum jam' SubClassOf ?": r"'plum jam' SubClassOf ('[^']+'|\w+)",
    "? SubClassOf 'made from' some gooseberry": r".* SubClassOf 'made from' some gooseberry",
    "'orange peel' SubClassOf 'part of' some ?": r"'orange peel' SubClassOf 'part of' some .*",
    "'quince tart' SubClassOf ? some ?": r"'quince tart' SubClassOf '.*' some .*",
    "'peach harvesting' SubClassOf ? some peach": r"'peach harvesting' SubClassOf '.*' some peach",
    "'made from' some ? SubClassOf jam": r"'made from' some .* SubClassOf jam",
    "tea SubClassOf 'made from' some (leaf and 'part of' some ?)": r"tea SubClassOf .*'part of' some .*\)\)",
    "? SubClassOf 'made from' some ('part of' some 'pome tree')": r".* SubClassOf .*'pome tree'\)",
}


def test_the_examples_gaps_head_the_list(orchard, model):
    found = owlembed.suggest(orchard, model, top=16, kinds=["subclass", "relation"])
    assert {row.axiom for row in found} >= set(read_axioms(ORCHARD.with_name("orchard-gaps.txt"), orchard))


@pytest.mark.parametrize("kinds", [["subclass", "relation"], ["subclass", "definition"]])
def test_a_long_list_is_sound_to_its_end(orchard, model, kinds):
    found = owlembed.suggest(orchard, model, top=100, kinds=kinds)
    assert len(found) == 100
    assert {row.kind for row in found} == set(kinds)
    assert_sound(orchard, found)


@pytest.mark.parametrize("query", QUERIES)
def test_every_query_form(orchard, model, query):
    found = owlembed.suggest(orchard, model, query=query, top=6)
    assert found.rows
    assert all(re.fullmatch(QUERIES[query], row.text) for row in found)
    assert_sound(orchard, found)


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("'plum jam' SubClassOf ?", "'plum jam' SubClassOf 'stone fruit jam'"),
        ("? SubClassOf 'pome tart'", "'pear tart' SubClassOf 'pome tart'"),
        ("'quince tart' SubClassOf ? some ?", "'quince tart' SubClassOf 'made from' some quince"),
        (
            "jam and 'made from' some gooseberry",
            "'gooseberry jam' SubClassOf jam and ('made from' some gooseberry)",
        ),
    ],
)
def test_queries_find_the_gap(orchard, model, query, best):
    assert best in [row.text for row in owlembed.suggest(orchard, model, query=query, top=3)]


def test_what_is_entailed_is_counted_apart(orchard, model):
    found = owlembed.suggest(orchard, model, query="'plum jam' SubClassOf ?")
    assert found.entailed == 4  # fruit jam, jam, preserve, food product
    assert found.entailed_examples[0] == "'plum jam' SubClassOf 'fruit jam'"


@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        ("'plum jam' SubClassOf 'stone fruit jam'", "new"),
        ("'plum jam' SubClassOf preserve", "entailed"),
        ("'plum jam' SubClassOf tree", "incoherent"),
        ("jam SubClassOf 'plum jam'", "equivalence"),
    ],
)
def test_a_query_with_no_hole_is_judged(orchard, model, query, verdict):
    found = owlembed.suggest(orchard, model, query=query)
    assert (found.checked["verdict"], len(found)) == (verdict, int(verdict == "new"))
    assert found.checked["evidence"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("'obsolete plum preserve'", "is obsolete; use 'plum jam'"),
        ("jam and tree", "is unsatisfiable"),
        ("jam or tart", "outside EL"),
        ("? SubClassOf ?", "takes one"),
        ("'made from' some ?", "belongs in an axiom"),
        ("? SubClassOf owl:Thing", "cannot be part"),
    ],
)
def test_queries_that_are_refused(orchard, model, query, message):
    with pytest.raises(QueryError, match=message):
        owlembed.suggest(orchard, model, query=query)


def test_a_new_term_is_placed_by_its_label(orchard, model):
    found = owlembed.suggest(orchard, model, new_term="damson tree pruning", top=4)
    assert {row.text for row in found} >= {
        "'damson tree pruning' SubClassOf 'stone fruit tree pruning'",
        "'damson tree pruning' SubClassOf 'acts on' some 'damson tree'",
    }


def test_definitions_follow_the_ontologys_own(orchard, model):
    (row,) = owlembed.suggest(orchard, model, query="'orange juice'", kinds=["definition"])
    assert row.text == "'orange juice' EquivalentTo juice and ('made from' some orange)"


def test_evidence_is_true_of_the_ontology(orchard, model):
    checked = set()
    judged = owlembed.suggest(orchard, model, query="'dried peach' SubClassOf made_from some pome")
    for row in (*owlembed.suggest(orchard, model, top=60, kinds=["subclass", "relation"]), *judged):
        _, subject, side = row.axiom
        for reason in row.evidence.split("; "):
            if cited := re.search(r"(?:pattern(?: of synonyms)? as|two terms, and) (.*?)(, which|$)", reason):
                checked.add("axiom")
                assert orchard.entails(cited[1])
            elif counted := re.match(r"(\d+) of its (\d+) siblings under (.*) (?:is|are) ", reason):
                checked.add("siblings")
                parent = orchard.forms.concept_ids[orchard.names.resolve(counted[3], "C")]
                children = model.scorer(orchard).tables.structure.children[[parent]].indices
                siblings = {orchard.forms.concepts[c] for c in children} - {subject, side, side[-1]}
                under = sum(orchard.entails(("SubClassOf", sibling, side)) for sibling in siblings)
                assert (under, len(siblings)) == (int(counted[1]), int(counted[2]))
            elif redundant := re.match(r"would make its asserted parent (.*) redundant", reason):
                checked.add("redundant")
                parent = orchard.names.resolve(redundant[1], "C")
                assert ("SubClassOf", subject, parent) in orchard.axioms
                assert orchard.entails(("SubClassOf", side, parent))
    assert checked == {"axiom", "siblings", "redundant"}


def test_a_score_does_not_depend_on_the_other_candidates(orchard, model):
    scorer, ids = model.scorer(orchard), np.flatnonzero(orchard.eligible)
    pairs = Triples(ids[:30].repeat(40), np.full(1200, IS_A), np.tile(ids[40:80], 30))
    some = np.arange(7, 1200, 113)
    assert scorer.concept_scores(pairs.take(some)) == pytest.approx(
        scorer.concept_scores(pairs)[some], rel=1e-3
    )


def test_the_batch_is_vetted_as_a_whole():
    ontology = inline("""
        DisjointClasses(:Wood :Metal) SubClassOf(:Oak :Wood) SubClassOf(:Beam :Part) SubClassOf(:Joist :Part)
        AnnotationAssertion(obo:RO_0002161 :Wood :Fish) AnnotationAssertion(owl:deprecated :Old "true")
        Declaration(Class(:Old))""")
    offered = {
        "SubClassOf(:Beam :Oak)": True,
        "SubClassOf(:Beam :Wood)": False,  # implied by the row above
        "SubClassOf(:Joist :Beam)": True,
        "SubClassOf(:Joist :Metal)": False,  # clashes only with both accepted rows
        "SubClassOf(:Oak :Joist)": False,  # closes a cycle with them
        "SubClassOf(:Joist ObjectSomeValuesFrom(obo:RO_0002162 :Fish))": False,  # never in taxon
        "SubClassOf(:Metal :Old)": False,
        "SubClassOf(ObjectIntersectionOf(:Metal :Part) :Oak)": False,  # empties its own subject
    }
    chosen = vet(ontology, [Candidate(1, axiom(text), list) for text in offered], 10)
    assert [c.axiom for c in chosen] == [axiom(text) for text, wanted in offered.items() if wanted]
    assert not ontology.entails("Beam SubClassOf Oak")


def test_faults_in_the_ontology_do_not_poison_the_list(cli, orchard, tmp_path):
    jam, tree = (orchard.names.curie(orchard.names.resolve(name, "C")) for name in ("jam", "tree"))
    broken = f"[Term]\nid: ORCH:9\nname: jam tree\nis_a: {jam}\nis_a: {tree}\n\n[Instance]\nid: ORCH:10\ninstance_of: ORCH:9\n"
    (tmp_path / "o.obo").write_text(ORCHARD.read_text() + "\n" + broken)
    result = cli("suggest", "o.obo", "--json")
    assert "inconsistent, because" in result.err
    texts = [row["text"] for row in result.json["suggestions"]]
    assert "'plum jam' SubClassOf 'stone fruit jam'" in texts
    assert not any("jam tree" in text for text in texts)


def test_individuals():
    ontology = inline("""
        SubClassOf(:Cat :Pet) SubClassOf(:Dog :Pet) ClassAssertion(:Pet :tom) ClassAssertion(:Dog :rex)
        ObjectPropertyAssertion(:chases :rex :tom) ClassAssertion(:Dog :fido)""")
    model = owlembed.train(ontology, dim=8)
    for options, head in (
        ({"query": "tom Type ?"}, "ClassAssertion"),
        ({"kinds": ["type"]}, "ClassAssertion"),
        ({"query": "fido Type chases value ?"}, "ObjectPropertyAssertion"),
        ({"kinds": ["link"]}, "ObjectPropertyAssertion"),
    ):
        found = owlembed.suggest(ontology, model, **options)
        assert {row.axiom[0] for row in found} == {head}
        assert_sound(ontology, found)


@pytest.mark.parametrize(
    "body",
    [
        "SubClassOf(:A :B)",
        "SubClassOf(obo:X_0001 obo:X_0002) SubClassOf(obo:X_0003 obo:X_0002)",
        "SubClassOf(:A ObjectSomeValuesFrom(:r :B))",
        "EquivalentClasses(:A ObjectIntersectionOf(:B :C))",
        "ObjectPropertyDomain(:r :A) ObjectPropertyRange(:r :B)",
        "SubClassOf(:A owl:Nothing) SubClassOf(owl:Thing :B) SubClassOf(:C :D) DisjointClasses(:D :E)",
    ],
)
def test_tiny_ontologies(body):
    ontology = inline(body)
    model = owlembed.train(ontology, dim=4)
    assert_sound(
        ontology,
        owlembed.suggest(ontology, model, kinds=["subclass", "relation", "definition", "type", "link"]),
    )
    last = ontology.render(ontology.forms.concepts[np.flatnonzero(ontology.eligible)[-1]])
    assert_sound(ontology, owlembed.suggest(ontology, model, query=last, kinds=["subclass", "relation"]))


def test_a_tautology_follows_from_logic(orchard, model):
    assert (
        owlembed.suggest(orchard, model, query="jam SubClassOf jam").checked["evidence"]
        == "it follows from logic"
    )


def test_the_table_ends_where_the_weak_guesses_begin(cli, model_folder):
    command = "suggest", ORCHARD, "--model", model_folder, "--kind", "subclass"
    rows, short, long = cli(*command, "--json").json["suggestions"], cli(*command), cli(*command, "--top", 20)
    assert {row["weak"] for row in rows} == {True, False}
    for row in rows:
        assert row["weak"] == (row["score"] < 0.5) == row["evidence"].startswith("a weak guess")
        assert (f"   {row['text']}\n" in short.out, row["text"] in long.out) == (not row["weak"], True)
    assert "No more strong suggestions were found" in short.out
    assert len(owlembed.open_review("orchard.review").pending) == len(rows) == 20


def test_earlier_questions_do_not_change_a_list(model_folder):
    fresh, used = owlembed.load(ORCHARD), owlembed.load(ORCHARD)
    for restriction in ("made_from some pome", "made_from some plum", "part_of some tree"):
        assert not used.entails(f"{restriction} EquivalentTo jam and {restriction}")
    first, second = (owlembed.suggest(o, owlembed.load_model(model_folder), top=60) for o in (fresh, used))
    assert first == second


def test_a_name_that_hundreds_of_terms_share_pairs_none_of_them():
    body = " ".join(
        f'SubClassOf(:C{i} :Top) AnnotationAssertion(rdfs:label :C{i} "{"other" if i else "other oak"}")'
        for i in range(300)
    )
    assert OntologyTables.of(inline(body), words=True).contained.nnz < 10
