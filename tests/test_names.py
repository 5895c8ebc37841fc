import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import owlembed
from owlembed.logic.terms import SOME, SUBCLASS, functional, literal
from owlembed.owl.document import COMMENT, OBO, OIO
from owlembed.owl.query import parse
from owlembed.support.errors import QueryError
from tests.helpers import ROOT, T, inline, write
from tests.test_reading import PREFIXES

NAMED = inline(r"""
    SubClassOf(:T1 ObjectSomeValuesFrom(:r1 obo:X_7)) SubClassOf(:T2 :T3) SubClassOf(:T4 :T5)
    AnnotationAssertion(rdfs:label :T1 "miller's wheel (oak)")
    AnnotationAssertion(rdfs:label :T2 "race") AnnotationAssertion(rdfs:label :T3 "race")
    AnnotationAssertion(rdfs:label :T4 "Mühle"@de) AnnotationAssertion(rdfs:label :T4 "nut and bolt"@en)
    AnnotationAssertion(rdfs:label obo:X_7 "water mill") AnnotationAssertion(rdfs:label :r1 "part of")
    AnnotationAssertion(<http://www.geneontology.org/formats/oboInOwl#hasExactSynonym> obo:X_7 "grist works")
""")


@pytest.mark.parametrize(
    "text",
    [
        "'part of' some 'water mill'",
        "part_of some X:7",
        "r1 SOME X_7",
        f"<{T}r1> some <http://purl.obolibrary.org/obo/X_7>",
        '"part of" some "Water Mill"',
        "‘part of’ some “water mill”",
        "(part of some water mill)",
    ],
)
def test_ways_to_type_one_expression(text):
    assert parse(text, NAMED.names) == (SOME, T + "r1", "http://purl.obolibrary.org/obo/X_7")


def test_apostrophes_keywords_and_languages():
    assert parse(r"'miller\'s wheel (oak)' SubClassOf: 'nut and bolt'", NAMED.names) == (
        SUBCLASS,
        T + "T1",
        T + "T4",
    )
    assert NAMED.render(parse("Mühle", NAMED.names)) == "'nut and bolt'"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("race", "ambiguous; use one of T2, T3"),
        ("'water mil'", "did you mean 'water mill'"),
        ("'grist works'", "did you mean 'water mill'"),
        ("T1 SubClassOf r1", "name of a property"),
        ("'water mill", "never closed"),
        ("T1 and", "found the end"),
        ("(T1", "expected '\\)'"),
        ("", "expected a name"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(QueryError, match=message):
        parse(text, NAMED.names)


labels = st.text(max_size=6) | st.sampled_from(
    ["and", "some", "?", "A", "B", "r", "Type", "o", "a'b\\", "x:y", "1", "‘a’", "domain"]
)


@given(st.lists(labels, min_size=4, max_size=4))
def test_whatever_is_printed_parses_back(texts):
    named = zip((":A", ":B", ":r", ":i"), texts, strict=True)
    ontology = inline(
        "SubClassOf(ObjectIntersectionOf(:A ObjectHasValue(:r :i)) ObjectSomeValuesFrom(:r ObjectUnionOf(:A :B)))"
        "ClassAssertion(:B :i) ObjectPropertyAssertion(:r :i :i) TransitiveObjectProperty(:r) DisjointClasses(:A :B)"
        + " ".join(
            f"AnnotationAssertion(rdfs:label {name} {functional(literal(text))})" for name, text in named
        )
    )
    assert {ontology.parse_axiom(ontology.render(axiom)) for axiom in ontology.axioms} == ontology.axioms


def test_the_ways_of_marking_a_term_obsolete():
    ontology = inline("""
        AnnotationAssertion(owl:deprecated :A "true"^^xsd:boolean) AnnotationAssertion(owl:deprecated :B "TRUE"@en)
        AnnotationAssertion(owl:deprecated :Live "false"^^xsd:boolean) AnnotationAssertion(obo:IAO_0100001 :C :Live)
        AnnotationAssertion(rdfs:label :D "obsolete_lamp") AnnotationAssertion(rdfs:label :Live "obsoleteness")
        SubClassOf(:E :F) SubClassOf(:F :ObsoleteClass)""")
    assert ontology.names.obsolete == {T + name for name in (*"ABCDEF", "ObsoleteClass")}


def test_every_kind_of_axiom_parses_back():
    ontology = owlembed.load(ROOT / "tests" / "everything.ofn")
    assert {ontology.parse_axiom(ontology.render(axiom)) for axiom in ontology.axioms} == ontology.axioms


def test_axioms_about_properties_and_many_classes_are_shown_with_labels():
    ontology = inline("""
        InverseObjectProperties(:r :s) SymmetricObjectProperty(:r) DisjointClasses(:A :B ObjectSomeValuesFrom(:r :A))
        SubObjectPropertyOf(ObjectInverseOf(:r) :s) AnnotationAssertion(rdfs:label :r "next to")""")
    shown = {ontology.render(axiom): axiom for axiom in ontology.axioms}
    assert shown.keys() == {
        "'next to' InverseOf s",
        "Symmetric: 'next to'",
        "DisjointClasses: A, B, 'next to' some A",
        "inverse 'next to' SubPropertyOf s",
    }
    assert {text: ontology.parse_axiom(text) for text in shown} == shown


def test_a_shared_label_is_shown_with_an_identifier():
    assert NAMED.render((SUBCLASS, T + "T2", T + "T3")) == "'race (T2)' SubClassOf 'race (T3)'"
    assert parse("'race (T3)'", NAMED.names) == T + "T3"
    with pytest.raises(QueryError, match="unknown class"):
        parse("'race (T4)'", NAMED.names)


def test_a_label_cannot_reverse_the_text_beside_it():
    assert inline('AnnotationAssertion(rdfs:label :A "ab\u202ec")').names.label(T + "A") == "abc"


def turtle(folder, body, **options):
    others = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix dct: <http://purl.org/dc/terms/> .
        @prefix oio: <{OIO}> . @prefix obo: <{OBO}> . """
    classes = " ".join(f":{name} a owl:Class ." for name in sorted(set(re.findall(r" :([A-Z]\w*)", body))))
    return owlembed.load(write(folder, "in.ttl", PREFIXES + others + classes + body), **options).names


def test_retired_terms_outside_obo(tmp_path):
    names = turtle(tmp_path, """
        :A <https://schema.org/supersededBy> :B . :B dct:isReplacedBy :Live . :Live dct:replaces :C .
        :D <http://www.w3.org/2003/06/sw-vocab-status/ns#term_status> "deprecated" . :Live :status "stable" .
        :E :p17 :Live . :p17 rdfs:label "is superseded by" . :F rdfs:label "lamp (deprecated)" .
        :G rdfs:isDefinedBy <https://attic.schema.org/G> . :H :isObsolete true . :Live :isObsolete false .
        :isSupersededBy a owl:ObjectProperty . :I :isSupersededBy :Live . :J oio:replacedBy :Live ; oio:consider :K .
        :law a :Live ; dct:isReplacedBy :newLaw ; :status "withdrawn" .""")  # fmt: skip
    assert names.obsolete == {T + name for name in "ABCDEFGHIJ"}
    assert {name: names.replaced_by(T + name) for name in "ACEI"} == {name: [T + "Live"] for name in "ACEI"}
    assert (names.replaced_by(T + "D"), names.consider(T + "J")) == ([], [T + "K"])


def test_a_replacement_may_be_a_curie_in_quotes(tmp_path):
    names = turtle(tmp_path, 'obo:X_1 obo:IAO_0100001 "X:2" .')
    assert names.replaced_by(OBO + "X_1") == [OBO + "X_2"]


def test_definitions_outside_obo(tmp_path):
    names = turtle(tmp_path, """
        :A oio:hasDefinition "a" ; rdfs:comment "an aside" . :B :gloss "b" . :C :brief "c" . :D rdfs:comment "d" .
        :gloss rdfs:subPropertyOf skos:definition . :brief a owl:AnnotationProperty ; rdfs:subPropertyOf :gloss .
        :E dct:description "e" . :F :p9 "f" . :p9 rdfs:label "textual definition" . :G skos:example "g" .
        :H skos:definition "ha"@fi ; obo:IAO_0000600 "h"@en .""")  # fmt: skip
    assert {iri: texts[0] for iri, texts in names.definitions.items()} == {
        T + name: name.lower() for name in "ABCDEFH"
    }
    assert names.definitions[T + "A"] == ["a"]


def test_in_obo_a_comment_is_no_definition(tmp_path):
    source = write(tmp_path, "in.obo", "[Term]\nid: X:1\ncomment: Check this.\n")
    assert owlembed.load(source).names.definitions == {}


def test_synonyms_and_the_ontologys_way_of_stating_texts(tmp_path):
    names = turtle(tmp_path, """
        :A skos:prefLabel "lamp"@en ; rdfs:comment "It shines."@en ; skos:altLabel "light"@en ;
            oio:hasBroadSynonym "fixture" ; oio:hasNarrowSynonym "torch" .""")  # fmt: skip
    assert names.scoped_synonyms == {T + "A": [("light", "exact"), ("torch", "narrow"), ("fixture", "broad")]}
    skos = "http://www.w3.org/2004/02/skos/core#"
    assert [names.label_style, names.definition_style, names.synonym_style] == [
        (skos + "prefLabel", "en"),
        (COMMENT, "en"),
        (skos + "altLabel", "en"),
    ]


POLYGLOT = """ :Lamp rdfs:label "Lampe"@de , "lâmpada"@pt-BR ; skos:prefLabel "table lamp"@en .
    :WallLight rdfs:label "arandela"@pt . :C0042 rdfs:label "vela"@pt . :Bulb rdfs:label "light bulb"@en-GB ."""


@pytest.mark.parametrize(
    ("language", "shown"),
    [
        (None, ["table lamp", "WallLight", "vela", "light bulb"]),
        ("PT", ["lâmpada", "arandela", "vela", "light bulb"]),
        ("de", ["Lampe", "arandela", "vela", "light bulb"]),
    ],
)
def test_the_language_picks_the_labels(tmp_path, language, shown):
    names = turtle(tmp_path, POLYGLOT, language=language)
    assert [names.label(T + name) for name in ("Lamp", "WallLight", "C0042", "Bulb")] == shown
    assert names.resolve("arandela", "C") == T + "WallLight"


def test_an_ontology_with_no_english_is_shown_in_its_own_language(tmp_path):
    assert turtle(tmp_path, ' :Muehle rdfs:label "Mühle"@de .').label(T + "Muehle") == "Mühle"


def test_a_language_that_is_absent_or_no_tag(cli, tmp_path):
    turtle(tmp_path, POLYGLOT)
    assert "no label in 'fr'; its labels are in de, en" in cli("normalize", "in.ttl", "--language", "fr").err
    assert cli("normalize", "in.ttl", "--language", "French").code == 2
