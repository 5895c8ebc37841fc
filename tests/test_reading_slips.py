"""Files that are not quite to the letter, which Protégé opens all the same; and JSON."""

import json
from collections import Counter
from itertools import permutations

import pytest

import owlembed
from owlembed.logic.terms import AND, substitute
from owlembed.owl.document import OBO
from owlembed.support.errors import ReadError
from tests.helpers import DATA, SHARED, T, axioms, needs_data, ofn, write
from tests.test_reading import PREFIXES, rdf, read

FAULTS = SHARED / "faults"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"


def as_owlapi_reads(oracle, path):
    return axioms(" ".join(row[0] for row in oracle.ask("axioms", path)))


def test_the_corners_of_obo_match_owlapi(oracle, tmp_path):
    source = write(tmp_path, "in.obo", """format-version: 1.2
ontology: x

[Term]
id: X:1
intersection_of: X:2
relationship: near X:3 {source="a}"} ! once cardinality=0
relationship: has X:4
relationship: in X:5
relationship: by X:6
is_a: Y:a_b
is_a: Y:a/b
property_value: near X:7

[Term]
id: X:1
intersection_of: near X:3

[Typedef]
id: near

[Typedef]
id: has
xref: BFO:1
xref: RO:2
xref: RO:1

[Typedef]
id: in
xref: Z:1

[Typedef]
id: in
xref: BFO:3

[Typedef]
id: by
xref: beside
""")  # fmt: skip
    ontology = owlembed.load(source)
    assert ontology.axioms == as_owlapi_reads(oracle, source)
    assert not ontology.entails("X:2 SubClassOf X:1")


def test_a_term_with_a_stanza_is_live_though_another_lists_its_id(tmp_path):
    text = "[Term]\nid: X:1\nis_obsolete: true\nalt_id: X:2\n\n[Term]\nid: X:2\nname: keel\n"
    assert read(tmp_path, text).names.obsolete == {OBO + "X_1"}


SOME_MAST = '<owl:onProperty rdf:resource="#has"/><owl:someValuesFrom rdf:resource="#Mast"/>'
UNDER = f"<rdfs:subClassOf><owl:Restriction>{SOME_MAST}</owl:Restriction></rdfs:subClassOf>"


@pytest.mark.parametrize(
    "body",
    [
        f'<owl:Class rdf:about="#Yawl">{UNDER}<rdfs:comment rdf:parseType="Literal"/></owl:Class>',
        f'<owl:Class about="#Yawl">{UNDER.replace("rdf:", "")}</owl:Class>',
        f'<owl:Class rdf:ID="Yawl"/><owl:Class rdf:ID="Yawl" rdf:bagID="b">{UNDER}</owl:Class>',
        f'<owl:Class rdf:ID="2nd"/><owl:Class rdf:ID="Yawl" note="x">{UNDER}</owl:Class>',
        '<owl:Class rdf:about="#Yawl"><rdfs:subClassOf rdf:nodeID="_:7"/></owl:Class>'
        f'<owl:Restriction rdf:nodeID="_:7">{SOME_MAST}</owl:Restriction>',
    ],
    ids=["empty-literal", "unqualified", "repeated-id", "odd-id", "odd-node-id"],
)
def test_slips_in_rdf_xml(tmp_path, body):
    assert read(tmp_path, rdf(body)).axioms == axioms("SubClassOf(:Yawl ObjectSomeValuesFrom(:has :Mast))")


A_UNDER_B = '<owl:Class rdf:about="#A"><rdfs:subClassOf rdf:resource="#B"/>{}</owl:Class>'


@pytest.mark.parametrize(
    "text",
    [
        rdf(A_UNDER_B.format("<rdfs:label>é</rdfs:label>"), '<?xml version="1.0" encoding="US-ASCII"?>'),
        rdf(A_UNDER_B.format('<rdfs:subClassOf rdf:resource="#two words"/>')),
        PREFIXES + r':A rdfs:subClassOf :B ; rdfs:comment "\d+ \"q\"" , "a"@en_US , "1"^^xsd:int .',
        ofn('SubClassOf(:A :B) DataPropertyAssertion(:d :a "a" @en) DataPropertyAssertion(:d :a "1" ^^ xsd:int)'),
        f"Prefix: : <{T}> Ontology: ObjectProperty: r Class: B Class: A SubClassOf: Thing, r onlysome [A, B]",
    ],
    ids=["wrong-encoding", "space-in-iri", "turtle", "functional", "manchester"],
)  # fmt: skip
def test_slips_give_owlapis_axioms(oracle, tmp_path, text):
    source = write(tmp_path, "in.owl", text)
    assert owlembed.load(source).axioms == as_owlapi_reads(oracle, source) != set()


def test_the_order_of_triples_does_not_matter(tmp_path):
    triples = [
        "_:n a owl:Axiom .", "_:n owl:annotatedProperty rdfs:label .", ':A rdfs:label "a" ; rdfs:subClassOf :B .',
        '_:n owl:annotatedSource :A ; owl:annotatedTarget "a" ; rdfs:comment "x" , "y" .',
    ]  # fmt: skip
    for order in permutations(triples):
        ontology = read(tmp_path, PREFIXES + "\n".join(order))
        assert (ontology.axioms, ontology.documents[0].unused) == (axioms("SubClassOf(:A :B)"), [])


def test_manchester_names_that_look_like_keywords(tmp_path):
    text = f"""Prefix: : <{T}> Ontology: ObjectProperty: value Class: Only Class: Not
        Class: A SubClassOf: Not, value only Only, value min 1 Only"""
    assert (
        read(tmp_path, text).axioms
        == axioms("""SubClassOf(:A :Not)
        SubClassOf(:A ObjectAllValuesFrom(:value :Only)) SubClassOf(:A ObjectMinCardinality(1 :value :Only))""")
    )


def test_a_bare_prefix_is_a_name_in_manchester_syntax(tmp_path):
    text = f"""Prefix: : <{T}> Prefix: editor: <{T}editor> Ontology: AnnotationProperty: editor:
        Datatype: range1 Annotations: editor: "hulls" EquivalentTo: xsd:integer[>= 1, < 99]"""
    assert list(read(tmp_path, text).names.annotations(T + "editor")) == [
        (T + "range1", ("Literal", "hulls", ""))
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"<{T}A> <{RDFS}subClassOf> <{T}B> <urn:graph> .",
        PREFIXES + ":A rdfs:subClassOf :B\n",
        PREFIXES + "<urn:graph> { :A rdfs:subClassOf :B }",
        json.dumps([{"@id": T + "A", RDFS + "subClassOf": [{"@id": T + "B"}]}]),
        json.dumps({
            "@context": {"t": T, "parent": {"@id": RDFS + "subClassOf", "@type": "@id"}},
            "@graph": [{"@id": "t:A", "parent": "t:B"}],
        }),
    ],
    ids=["n-quads", "no-last-dot", "trig", "expanded-json-ld", "compact-json-ld"],
)  # fmt: skip
def test_other_syntaxes_of_rdf(tmp_path, text):
    assert read(tmp_path, text).axioms == axioms("SubClassOf(:A :B)")


@pytest.mark.parametrize(
    "text",
    [
        ofn('SubClassOf(:A :B)\nAnnotationAssertion(rdfs:label :A "café")'),
        PREFIXES + ':A rdfs:subClassOf :B ;\nrdfs:label "café" .',
        rdf('<owl:Class rdf:about="#A">\n<rdfs:subClassOf rdf:resource="#B"/>\n<rdfs:label>café</rdfs:label></owl:Class>'),
        f'Prefix: : <{T}>\nOntology:\nClass: B\nClass: A SubClassOf: B\nAnnotations: rdfs:label "café"',
        f"format-version: 1.2\n[Term]\nid: {T}A\nis_a: {T}B\nname: café\n",
    ],
    ids=["functional", "turtle", "rdfxml", "manchester", "obo"],
)  # fmt: skip
def test_a_stray_byte_is_read_as_in_protege_with_a_note(cli, oracle, tmp_path, text):
    source = write(tmp_path, "in.owl", text.encode("cp1252"))
    ontology = owlembed.load(source)
    assert ontology.axioms == axioms("SubClassOf(:A :B)")
    assert [T + "A", ontology.names.label(T + "A")] in oracle.ask("labels", source)
    assert "in.owl, line 5: a byte that is not UTF-8" in cli("normalize", source).err


def test_obo_graphs_json(tmp_path):
    def edge(sub, pred, obj):
        return {"sub": T + sub, "pred": pred, "obj": T + obj}

    meta = {
        "definition": {"val": "A boat."},
        "synonyms": [{"pred": "hasBroadSynonym", "val": "craft"}],
        "basicPropertyValues": [{"pred": OBO + "IAO_0100001", "val": "X:2"}],
    }
    part = {"propertyId": T + "r", "fillerId": T + "B"}
    graph = {
        "id": "http://example.org/t",
        "nodes": [
            {"id": T + "A", "lbl": "yawl", "type": "CLASS", "meta": meta},
            {"id": T + "i", "type": "INDIVIDUAL"},
            {"id": T + "see", "type": "PROPERTY", "propertyType": "ANNOTATION"},
        ],
        "edges": [
            edge("A", "is_a", "B"), edge("A", T + "r", "C"), edge("r", "subPropertyOf", "s"),
            edge("r", "inverseOf", "q"), edge("i", "type", "A"), edge("i", T + "r", "j"),
            edge("A", T + "see", "B"), {"sub": "X:1", "pred": "is_a", "obj": "X:2"},
        ],
        "equivalentNodesSets": [{"nodeIds": [T + "C", T + "D"]}],
        "logicalDefinitionAxioms": [
            {"definedClassId": T + "E", "genusIds": [T + "A"], "restrictions": [part]},
            {"definedClassId": T + "F", "genusIds": [T + "A"], "restrictions": [None]},
        ],
        "domainRangeAxioms": [{
            "predicateId": T + "r", "domainClassIds": [T + "A"], "rangeClassIds": [T + "B"],
            "allValuesFromEdges": [edge("C", T + "r", "D")],
        }],
        "propertyChainAxioms": [{"predicateId": T + "s", "chainPredicateIds": [T + "s", T + "r"]}],
        "futureAxioms": [{"id": 1}],
    }  # fmt: skip
    ontology = read(tmp_path, json.dumps({"graphs": [graph]}))
    assert (
        ontology.axioms
        == axioms("""
        SubClassOf(:A :B) SubClassOf(:A ObjectSomeValuesFrom(:r :C)) SubObjectPropertyOf(:r :s)
        InverseObjectProperties(:r :q) ClassAssertion(:A :i) ObjectPropertyAssertion(:r :i :j)
        SubClassOf(obo:X_1 obo:X_2) EquivalentClasses(:C :D) SubClassOf(:C ObjectAllValuesFrom(:r :D))
        EquivalentClasses(:E ObjectIntersectionOf(:A ObjectSomeValuesFrom(:r :B)))
        ObjectPropertyDomain(:r :A) ObjectPropertyRange(:r :B) SubObjectPropertyOf(ObjectPropertyChain(:s :r) :s)""")
    )
    names, yawl = ontology.names, T + "A"
    assert (names.label(yawl), names.definitions[yawl]) == ("yawl", ["A boat."])
    assert (names.scoped_synonyms[yawl], names.replaced_by(yawl)) == ([("craft", "broad")], [OBO + "X_2"])
    unused = [line.partition(":")[0] for line in ontology.documents[0].unused]
    assert unused == ["logicalDefinitionAxioms", "futureAxioms"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"graphs": [\n{"nodes": [', "line 2: the JSON is malformed"),
        ('{"graphs": []}', "no graph"),
        ('{"graphs": [{"edges": [{"sub": "A:1", "pred": "is_a"}]}]}', "has no 'obj'"),
        ('{"graphs": [{"nodes": [{"id": "A:1", "lbl": 7}]}]}', "7 is not a text"),
        ('{"graphs": [{"nodes": "A:1"}]}', "'nodes' is not a list"),
        ('{"name": "a package"}', "not an ontology"),
        ('{"@context": "http://context.invalid/", "@id": "urn:a"}', "@context is on the network"),
        ('{"@graph": ' * 50_000 + "[]" + "}" * 50_000, "nested too deeply"),
    ],
    ids=lambda value: value if len(value) < 32 else "",
)
def test_bad_json(tmp_path, text, message):
    with pytest.raises(ReadError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [("unlike X_0002.", False), ("(X:0002)", False), ("see http://example.org/ols?iri=obo%2FX_0002", False),
     ("X_00021 and XX:0002", True)],
)  # fmt: skip
def test_forget_takes_an_identifier_out_of_comments_in_any_spelling(tmp_path, text, kept):
    ontology = read(tmp_path, f"[Term]\nid: X:0001\nis_a: X:0002\ncomment: {text}\n")
    owlembed.forget(ontology, "X:0002").write("out.ofn")
    assert (text in (tmp_path / "out.ofn").read_text()) == kept


@needs_data
def test_json_and_obo_give_the_same_pato_as_far_as_json_carries_it():
    from_json = owlembed.load(DATA / "industry/pato-base.json.gz")
    from_obo = owlembed.load(DATA / "small/pato/pato-base-2025-05-14.obo.gz")
    assert from_json.axioms < owlembed.load(DATA / "small/pato/pato-base-2025-05-14.owl.gz").axioms
    # Four relations have no prefix, so in OBO their IRIs follow the file's name.
    renamed = {iri: iri.replace("pato/pato-base#", "pato#") for iri in from_obo.entities["P"]}
    in_obo = {substitute(axiom, renamed) for axiom in from_obo.axioms}
    assert from_json.axioms < in_obo
    not_carried = in_obo - from_json.axioms
    kinds = Counter(axiom[0] for axiom in not_carried)
    assert kinds == {"DisjointClasses": 67, "TransitiveObjectProperty": 2, "SubClassOf": 2}
    assert all(axiom[1][0] == AND for axiom in not_carried if axiom[0] == "SubClassOf")
    for iri in from_obo.own_classes:
        ours, theirs = from_json.names, from_obo.names
        assert (ours.labels.get(iri), ours.definitions.get(iri), iri in ours.obsolete) == (
            theirs.labels.get(iri),
            theirs.definitions.get(iri),
            iri in theirs.obsolete,
        )


@needs_data
@pytest.mark.parametrize("name", ["qual2.obo", "xref.obo", "meta.obo", "lit.owl", "nodeid.owl"])
def test_the_reported_files_give_owlapis_axioms(oracle, name):
    path = FAULTS / "readers" / name
    assert owlembed.load(path).axioms == as_owlapi_reads(oracle, path)


@needs_data
@pytest.mark.parametrize(
    ("path", "entailed"),
    [
        ("import-shadowed/main.owl", "A SubClassOf C"),
        ("catalog-forms/catalog-rewrite/all.ttl", "Viola SubClassOf Instrument"),
        ("catalog-forms/catalog-subfolder/all.ttl", "Viola SubClassOf Instrument"),
        ("readers/noattr.owl", "A SubClassOf B"),
        ("readers/m2.omn", "A SubClassOf <http://x/#Value>"),
        ("stray-byte/c.ttl", "Bun SubClassOf Bread"),
        ("stray-byte/c.obo", "bun SubClassOf bread"),
        ("json/g.json", "viola SubClassOf instrument"),
        ("json/g.jsonld", "A SubClassOf B"),
        ("shared-label/s.ttl", "'Score format' SubClassOf 'is format of' some 'Score (data_0042)'"),
    ],
)
def test_the_reported_files_open(path, entailed):
    assert owlembed.load(FAULTS / path).entails(entailed)


@needs_data
def test_the_reported_terms(tmp_path):
    modular = owlembed.load(FAULTS / "modular-root/mus.ttl")
    assert modular.own_classes == modular.entities["C"]
    names = owlembed.load(FAULTS / "superseded/mus.ttl").names
    assert set(map(names.label, names.obsolete)) == {"harp repair", "tuba tuning", "bongo rental"}
    assert len(owlembed.load(FAULTS / "definitions/d.ttl").names.definitions) == 4
    owlembed.forget(owlembed.load(FAULTS / "name-in-comment/s.obo"), "secret").write("out.ofn")
    text = (tmp_path / "out.ofn").read_text()
    assert "X_0002" not in text
    assert "X:00021" in text
