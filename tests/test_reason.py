import json

import pytest

from tests.helpers import T, axioms, inline, ofn, write

BOATS = """
    DisjointClasses(:Boat :Sail :Mast)
    SubClassOf(:Sloop :Boat) SubClassOf(:Jib :Sail) SubClassOf(:Dinghy :Boat)
    SubClassOf(:Sloop ObjectSomeValuesFrom(:carries :Jib))
    SubObjectPropertyOf(:carries :has)
    EquivalentClasses(:Sailer ObjectIntersectionOf(:Boat ObjectSomeValuesFrom(:has :Sail)))
    ObjectPropertyRange(:hoists :Sail) ClassAssertion(:Sloop :tern)
    AnnotationAssertion(obo:RO_0002161 :Boat :Fish) SubClassOf(:Cod :Fish)
    Declaration(ObjectProperty(obo:RO_0002162))
"""
VERDICTS = {
    "Sloop SubClassOf Sailer": "entailed",
    "tern Type has some Sail": "entailed",
    "Jib DisjointWith Dinghy": "entailed",
    "carries SubPropertyOf has": "entailed",
    "Dinghy SubClassOf Sailer": "new",
    "Dinghy DisjointWith Sloop": "new",
    "hoists SubPropertyOf has": "new",
    "Jib SubClassOf Sloop": "incoherent",
    "Dinghy SubClassOf hoists some Mast": "incoherent",
    "tern Type Mast": "incoherent",
    "has Range Mast": "incoherent",
    "Dinghy SubClassOf RO:0002162 some Cod": "incoherent",
    "Boat SubClassOf Sloop": "equivalence",
    "Boat SubClassOf carries some Jib": "equivalence",
}


def test_verdicts_for_a_file_of_axioms(cli, tmp_path):
    source, listed = (
        write(tmp_path, "b.ofn", ofn(BOATS)),
        write(tmp_path, "list.txt", "\ufeff" + "\r\n".join(VERDICTS)),
    )
    checked = cli("reason", source, "--check", listed, "--json").json["checked"]
    assert [row["verdict"] for row in checked] == list(VERDICTS.values())
    for wrap in (str, ofn):
        listed = write(tmp_path, "list.ofn", wrap("\n".join(row["axiom"] for row in checked)))
        assert cli("reason", source, "--check", listed, "--json").json["checked"] == checked


def test_an_explanation_is_the_sources_own_axioms(cli, tmp_path):
    source = write(tmp_path, "b.ofn", ofn(BOATS))
    found = cli("reason", source, "--explain", "tern Type has some Sail", "--json").json["explanation"]
    assert axioms(" ".join(row["axiom"] for row in found["because"])) == axioms("""
        ClassAssertion(:Sloop :tern) SubClassOf(:Sloop ObjectSomeValuesFrom(:carries :Jib))
        SubObjectPropertyOf(:carries :has) SubClassOf(:Jib :Sail)""")
    assert "is not entailed" in cli("reason", source, "--explain", "Dinghy SubClassOf Sloop").out


@pytest.mark.parametrize(
    ("fault", "consistent", "empty"),
    [("SubClassOf(:Dinghy :Jib)", True, [T + "Dinghy"]), ("ClassAssertion(:Jib :tern)", False, [])],
)
def test_faults_are_reported_with_why(cli, tmp_path, fault, consistent, empty):
    result = cli("reason", write(tmp_path, "b.ofn", ofn(BOATS + fault)), "--json")
    assert result.code == 1
    report = json.loads(result.out)
    assert (report["consistent"], report["unsatisfiable"]) == (consistent, empty)
    why = axioms(" ".join(row["axiom"] for row in report["faults"][0]["because"]))
    assert why > axioms(fault + "DisjointClasses(:Boat :Sail :Mast)")


def test_two_paths_to_one_individual_meet():
    ontology = inline("""
        SubClassOf(:A ObjectSomeValuesFrom(:r ObjectIntersectionOf(:B ObjectOneOf(:a))))
        SubClassOf(:A ObjectHasValue(:s :a)) SubClassOf(ObjectSomeValuesFrom(:s :B) :C)
        SubClassOf(:D ObjectHasValue(:s :a))""")
    assert set(ontology.reasoner.pairs()) == {(T + "A", T + "C")}
    assert not ontology.entails("a Type B")


def ladder(steps, step="SubClassOf(:C{0} :C{1})"):
    return " ".join(step.format(number, number + 1) for number in range(steps))


def test_a_long_chain_of_subclass_axioms_is_explained():
    assert len(inline(ladder(1000) + "SubClassOf(:C0 :C2)").explain("C0 SubClassOf C1000")) == 999


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        (ladder(10_000), [], "the hierarchy is too deep"),
        (f"SubObjectPropertyOf(ObjectPropertyChain({':r ' * 5000}) :s)", [], "has 5,000 links"),
        (ladder(600, "EquivalentClasses(:C{0} ObjectIntersectionOf(:C{1} :D{0}))"), ["--explain", "C0 SubClassOf C600"], "limit of 100 steps"),
    ],
    ids=["depth", "chain", "explanation"],
)  # fmt: skip
def test_input_past_a_limit_is_refused_with_the_cause(cli, tmp_path, body, options, message):
    result = cli("reason", write(tmp_path, "a.ofn", ofn(body)), *options)
    assert (result.code, message in result.err) == (1, True)


def test_a_hierarchy_too_deep_to_train_on_is_refused(cli, tmp_path):
    result = cli("suggest", write(tmp_path, "a.ofn", ofn(ladder(500))))
    assert (result.code, "251 superclasses on average" in result.err) == (1, True)
