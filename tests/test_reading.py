import codecs
import gzip
from pathlib import Path

import pytest

import owlembed
from owlembed.logic.terms import MAX_NESTING
from owlembed.support.errors import ReadError
from tests.helpers import ORCHARD, T, axioms, ofn, write

EVERYTHING = Path(__file__).with_name("everything.ofn")
SYNTAXES = ["rdfxml", "owlxml", "turtle", "manchester", "functional"]
NAMESPACES = (
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#" '
    'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xml:base="http://example.org/t"'
)
PREFIXES = f"""@prefix : <{T}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix swrl: <http://www.w3.org/2003/11/swrl#> .
"""


def rdf(body, prolog='<?xml version="1.0"?>'):
    return f"{prolog}\n<rdf:RDF {NAMESPACES}>\n{body}\n</rdf:RDF>"


def read(tmp_path, content):
    return owlembed.load(write(tmp_path, "in.owl", content))


@pytest.fixture(scope="module")
def saved(oracle, tmp_path_factory):
    """everything.ofn as OWLAPI writes it in each syntax."""
    folder = tmp_path_factory.mktemp("syntaxes")
    for syntax in SYNTAXES:
        oracle.ask("save", EVERYTHING, syntax, folder / syntax)
    return {syntax: (folder / syntax).read_bytes() for syntax in SYNTAXES}


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize(
    "resave",
    [
        bytes,
        gzip.compress,
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
    ],
    ids=["plain", "gzip", "bom", "crlf", "cr"],
)
def test_every_syntax_gives_the_same_ontology(oracle, saved, tmp_path, syntax, resave):
    expected, found = owlembed.load(EVERYTHING), read(tmp_path, resave(saved[syntax]))
    assert found.axioms == expected.axioms
    assert len(found.axioms) == len(oracle.ask("axioms", EVERYTHING))
    assert found.fingerprint == expected.fingerprint
    assert found.names.label(T + "Clock") == 'clock "large" <&> ü'
    assert (found.documents[0].iri, found.documents[0].unused) == ("http://example.org/t", [])


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_obo_gives_what_owlapi_converts_it_to(oracle, orchard, tmp_path, syntax):
    source = write(tmp_path, "in.obo", ORCHARD.read_text())
    oracle.ask("save", source, syntax, tmp_path / "out.owl")
    assert owlembed.load(tmp_path / "out.owl").fingerprint == owlembed.load(source).fingerprint
    assert len(owlembed.load(source).axioms) == len(orchard.axioms)


def test_obo_qualifiers_chains_and_embedded_axioms_match_owlapi(oracle, tmp_path):
    source = write(tmp_path, "in.obo", r"""format-version: 1.2
ontology: x
owl-axioms: Prefix(:=<http://purl.obolibrary.org/obo/>)\nOntology(\nSubClassOf(ObjectSomeValuesFrom(:R_1 :X_2) :X_3)\n)

[Term]
id: X:1
name: a \{braced\} name\! ! a comment
is_a: X:2 {source="somewhere"} ! b
is_a: X:3 {gci_relation="part_of", gci_filler="X:4"}
relationship: part_of X:2 {cardinality="2"}
relationship: part_of X:3 {all_only="true"}
relationship: part_of X:4 {minCardinality="1", maxCardinality="3"}
relationship: near X:5 {cardinality="0"}
relationship: never_in_taxon X:9
union_of: X:6
union_of: X:7
disjoint_from: X:8

[Typedef]
id: part_of
xref: BFO:0000050
is_transitive: true
is_symmetric: false
inverse_of: near

[Typedef]
id: near
transitive_over: part_of
holds_over_chain: part_of near
domain: X:2

[Typedef]
id: never_in_taxon
xref: RO:0002161
is_metadata_tag: true
""")  # fmt: skip
    ontology = owlembed.load(source)
    assert ontology.axioms == axioms(" ".join(row[0] for row in oracle.ask("axioms", source)))
    assert ontology.names.label("http://purl.obolibrary.org/obo/X_1") == "a {braced} name!"
    assert ontology.constraints.axioms


KEEL = '<owl:Class rdf:about="{}Keel"><rdfs:subClassOf rdf:resource="#Part"/><rdfs:label>é</rdfs:label></owl:Class>'


@pytest.mark.parametrize(
    "content",
    [
        rdf(KEEL.format("&t;"), f"<!DOCTYPE rdf:RDF [<!ENTITY t '{T}'>]>"),
        rdf(KEEL.format("#"), '<?xml version="1.0" encoding="ISO-8859-1"?>').encode("latin-1"),
        rdf(KEEL.format("#"), '<?xml version="1.0" encoding="UTF-16"?>').encode("utf-16"),
        rdf(KEEL.format("#"), "<!-- no declaration -->").replace(
            "<rdfs:label", '<rdfs:label xml:lang="en_US"'
        ),
        rdf(KEEL.format("#"), "").replace('rdf:about="#', 'rdf:ID="'),
        f"<{T}Keel> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <{T}Part> .\n"
        f'<{T}Keel> <http://www.w3.org/2000/01/rdf-schema#label> "é" .\n',
        f'Prefix: : <{T}>\nOntology:\nClass: Keel Annotations: rdfs:label "é" SubClassOf: Part',
    ],
    ids=["entity", "latin-1", "utf-16", "odd-language", "rdf-id", "n-triples", "manchester"],
)
def test_files_as_other_tools_save_them(tmp_path, content):
    ontology = read(tmp_path, content)
    assert ontology.axioms == axioms("SubClassOf(:Keel :Part)")
    assert ontology.names.label(T + "Keel") == "é"


def test_rdf_idioms_of_older_editors(tmp_path):
    ontology = read(tmp_path, PREFIXES + """
        :Yawl owl:intersectionOf (:Boat [ owl:onProperty :has ; owl:someValuesFrom :Mizzen . ]) .
        :Rigged a owl:Restriction ; owl:onProperty :has ; owl:someValuesFrom :Mast .
        [ owl:onProperty :has ; owl:someValuesFrom :Sail ] rdfs:subClassOf :Boat , :Rigged .
        [] a owl:AllDisjointClasses ; owl:members (:Boat :Mast :Sail) .
        :Raft a owl:DeprecatedClass ; rdfs:comment "ends with a dot. ]" .
        [] a swrl:Imp ; swrl:body ([ a swrl:ClassAtom ; swrl:classPredicate :Boat ; swrl:argument1 :x ]) ; swrl:head () .
    """)  # fmt: skip
    assert {axiom for axiom in ontology.axioms if axiom[0] != "DLSafeRule"} == axioms("""
        EquivalentClasses(:Yawl ObjectIntersectionOf(:Boat ObjectSomeValuesFrom(:has :Mizzen)))
        EquivalentClasses(:Rigged ObjectSomeValuesFrom(:has :Mast))
        SubClassOf(ObjectSomeValuesFrom(:has :Sail) :Boat) SubClassOf(ObjectSomeValuesFrom(:has :Sail) :Rigged)
        DisjointClasses(:Boat :Mast :Sail)""")
    assert [loss.reason for loss in ontology.normalization.losses] == ["DLSafeRule"]
    assert (ontology.names.obsolete, ontology.documents[0].unused) == ({T + "Raft"}, [])


def test_triples_that_give_no_axiom_are_reported(cli, tmp_path):
    body = ":A rdfs:subClassOf :B , [ a owl:Restriction ; owl:onProperty :r ] ; owl:subClassOf :C ."
    report = cli("normalize", write(tmp_path, "in.ttl", PREFIXES + body), "--list", "--json").json
    assert (report["read"], report["unused"]) == (1, 3)
    assert f"<{T}A> <http://www.w3.org/2002/07/owl#subClassOf> <{T}C>" in str(report["unused_statements"])


def test_anonymous_individuals_get_the_same_names_in_every_run(tmp_path):
    text = PREFIXES + ":r a owl:ObjectProperty . :a :r [ a :B ] , [ a :C ] ."
    first, second = read(tmp_path, text), read(tmp_path, text)
    assert first.axioms == second.axioms
    assert first.entails("a Type (r some B) and (r some C)")
    assert not first.entails("a Type r some (B and C)")


@pytest.mark.parametrize("syntax", ["rdfxml", "owlxml", "functional"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_truncated_file_is_an_error_that_names_the_place(saved, tmp_path, syntax, share):
    with pytest.raises(ReadError, match=r"in\.owl, line \d+: "):
        read(tmp_path, saved[syntax][: int(share * len(saved[syntax]))])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n# only a comment\n", "is empty"),
        (b"name,parent\nkeel,part\n", "not an ontology"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not an ontology"),
        ("<!DOCTYPE html><html><body>404</body></html>", "not an ontology"),
        (gzip.compress(ofn("SubClassOf(:A :B)").encode())[:-12], "cut short"),
        (ofn("SubClassOf(:A)"), "line 4: SubClassOf takes 2 arguments"),
        (ofn("SubClassOf(:A no:B)"), "line 4: the prefix 'no:' is not declared"),
        (ofn("SubclassOf(:A :B)"), "line 4: this SubclassOf"),
        (ofn('SubClassOf(:A "B")'), "line 4: SubClassOf cannot take"),
        (ofn("SubClassOf(:A :B))"), "closes nothing"),
        (PREFIXES + ":A rdfs:subClassOf [ owl:onProp", "line 4"),
        (PREFIXES + ":A rdfs:subClassOf :Pa", "line 4"),
        (PREFIXES + ":A rdfs:subClassOf :B ;\n", "line 5"),
        (f"Prefix: : <{T}>\nOntology:\nClass: A\n SubClassOf: r some", "line 4: expected a name"),
        ('format-version: 1.2\n\n[Term]\nid: X:1\ndef: "cut sh', "line 5: def needs a quoted text"),
        ("format-version: 1.2\n\n[Term]\nid: X:1\nrelationship: part_of", "line 5: .* too few"),
        ("format-version: 1.2\n\n[Term]\nid: X:1\nis_", "line 5: expected 'tag: value'"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_malformed_files(tmp_path, content, message):
    with pytest.raises(ReadError, match=r"in\.owl.*" + message):
        read(tmp_path, content)


def nested(depth):
    restriction = '<owl:Restriction><owl:onProperty rdf:resource="#r"/><owl:someValuesFrom>'
    some = '<ObjectSomeValuesFrom><ObjectProperty IRI="#r"/>'
    return [
        ofn("SubClassOf(:A " + "ObjectSomeValuesFrom(:r " * depth + ":B" + ")" * (depth + 1)),
        PREFIXES + ":A rdfs:subClassOf " + "[ owl:onProperty :r ; owl:someValuesFrom " * depth + ":B" + "]" * depth + ".",
        f"Prefix: : <{T}> Ontology: Class: A SubClassOf: " + "r some (" * (depth - 1) + "r some B" + ")" * (depth - 1),
        rdf(
            '<owl:Class rdf:about="#A"><rdfs:subClassOf>' + restriction * depth + '<owl:Class rdf:about="#B"/>'
            + "</owl:someValuesFrom></owl:Restriction>" * depth + "</rdfs:subClassOf></owl:Class>"
        ),
        f'<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="{T}"><SubClassOf><Class IRI="#A"/>' + some * depth
        + '<Class IRI="#B"/>' + "</ObjectSomeValuesFrom>" * depth + "</SubClassOf></Ontology>",
    ]  # fmt: skip


@pytest.mark.parametrize("syntax", range(5))
def test_nesting_works_up_to_the_limit_and_is_refused_past_it(cli, tmp_path, syntax):
    source = write(tmp_path, "deep.owl", nested(MAX_NESTING)[syntax])
    assert cli("normalize", source, "--json").json["normal_forms"]["nf3"] == MAX_NESTING
    ontology = owlembed.load(source)
    (stated,) = ontology.axioms
    assert ontology.reasoner.follows(ontology.parse_axiom(ontology.render(stated)))
    for depth in (MAX_NESTING + 2, 20_000):
        with pytest.raises(ReadError, match=r"nested more than|depth"):
            read(tmp_path, nested(depth)[syntax])


def test_blank_nodes_that_contain_themselves_or_explode_are_refused(tmp_path):
    doubling = " ".join(f"_:n{i} owl:intersectionOf (_:n{i + 1} _:n{i + 1}) ." for i in range(40))
    for body in ("_:n0 owl:complementOf _:n0 .", doubling + "_:n40 owl:complementOf :B ."):
        with pytest.raises(ReadError, match=r"cycle|parts"):
            read(tmp_path, PREFIXES + ":A rdfs:subClassOf _:n0 . " + body)


def test_entity_expansion_and_unpacking_are_bounded(tmp_path):
    entities = "<!ENTITY e0 'ha'>" + "".join(f"<!ENTITY e{i + 1} '{f'&e{i};' * 10}'>" for i in range(11))
    with pytest.raises(ReadError, match="amplification"):
        read(tmp_path, rdf(KEEL.format("#").replace("é", "&e11;"), f"<!DOCTYPE rdf:RDF [{entities}]>"))
    with pytest.raises(ReadError, match="unpacks to more than"):
        read(tmp_path, gzip.compress(b" " * (70 << 20)))


def test_an_external_entity_is_never_read(tmp_path):
    other = write(tmp_path, "other.txt", "private")
    prolog = f'<!DOCTYPE rdf:RDF [<!ENTITY x SYSTEM "{other.as_uri()}">]>'
    with pytest.raises(ReadError, match="'x'"):
        read(tmp_path, rdf(KEEL.format("#").replace("é", "&x;"), prolog))


def test_an_iri_cannot_break_out_of_its_brackets(tmp_path):
    with pytest.raises(ReadError, match="no IRI may"):
        read(tmp_path, rdf(KEEL.format("#a&gt;) SubClassOf(&lt;")))


def test_a_merged_obo_id_is_obsolete_and_names_its_successor(tmp_path):
    names = read(tmp_path, "[Term]\nid: X:1\nname: keel\nalt_id: X:2\n").names
    assert [names.replacements(iri) for iri in names.obsolete] == [["keel"]]
