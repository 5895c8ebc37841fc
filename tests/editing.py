"""One small ontology in every syntax, as a person might type it, and helpers for the tests of `apply`."""

from difflib import unified_diff

import owlembed
from owlembed.changes import Basis, Change, Finding, Reason
from owlembed.logic.terms import SOME, SUBCLASS
from owlembed.owl.document import OBO
from tests.helpers import write

PART_OF = OBO + "BFO_0000050"
VEHICLE, BOAT, SAILBOAT, DINGHY, HULL, KEEL, MAST = (f"{OBO}NAV_{n:07}" for n in (1, 2, 3, 4, 10, 11, 12))
CLASSES = [VEHICLE, BOAT, SAILBOAT, DINGHY, HULL, KEEL, MAST]

_OBO = """\
format-version: 1.2
ontology: nav

[Term]
id: NAV:0000001
name: vehicle

[Term]
id: NAV:0000002
name: boat
is_a: NAV:0000001 ! vehicle

! REMARK on the next term
[Term]
id: NAV:0000003
name: sailboat
is_a: NAV:0000001 {source="logbook"} ! vehicle

[Term]
id: NAV:0000004
name: dinghy
is_a: NAV:0000001 ! vehicle

[Term]
id: NAV:0000010
name: hull
relationship: part_of NAV:0000002 {source="logbook"} ! boat

[Term]
id: NAV:0000011
name: keel
relationship: part_of NAV:0000002 ! boat
relationship: part_of NAV:0000010 ! hull

[Term]
id: NAV:0000012
name: mast

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
"""
_FUNCTIONAL = """\
Prefix(obo:=<http://purl.obolibrary.org/obo/>)
Prefix(oio:=<http://www.geneontology.org/formats/oboInOwl#>)
Ontology(<http://purl.obolibrary.org/obo/nav.owl>
  Declaration(ObjectProperty(obo:BFO_0000050)) Declaration(AnnotationProperty(oio:source))
  Declaration(Class(obo:NAV_0000001))
  AnnotationAssertion(rdfs:label obo:NAV_0000001 "vehicle")
  Declaration(Class(obo:NAV_0000002))
  AnnotationAssertion(rdfs:label obo:NAV_0000002 "boat")
  SubClassOf(obo:NAV_0000002 obo:NAV_0000001) # REMARK (with a bracket
  Declaration(Class(obo:NAV_0000003))
  AnnotationAssertion(rdfs:label obo:NAV_0000003 "sailboat")
  SubClassOf(Annotation(oio:source "logbook")
             obo:NAV_0000003 obo:NAV_0000001)
  Declaration(Class(obo:NAV_0000004))
  AnnotationAssertion(rdfs:label obo:NAV_0000004 "dinghy")
  SubClassOf(obo:NAV_0000004 obo:NAV_0000001)
  Declaration(Class(obo:NAV_0000010))
  AnnotationAssertion(rdfs:label obo:NAV_0000010 "hull")
  SubClassOf(Annotation(oio:source "logbook") obo:NAV_0000010 ObjectSomeValuesFrom(obo:BFO_0000050 obo:NAV_0000002))
  Declaration(Class(obo:NAV_0000011))
  AnnotationAssertion(rdfs:label obo:NAV_0000011 "keel")
  # REMARK on the next line
  SubClassOf(obo:NAV_0000011 ObjectSomeValuesFrom(obo:BFO_0000050 obo:NAV_0000002))
  SubClassOf(obo:NAV_0000011 ObjectSomeValuesFrom(obo:BFO_0000050 obo:NAV_0000010))
  Declaration(Class(obo:NAV_0000012)) AnnotationAssertion(rdfs:label obo:NAV_0000012 "mast"))
"""
_MANCHESTER = """\
Prefix: : <http://purl.obolibrary.org/obo/>
Prefix: oio: <http://www.geneontology.org/formats/oboInOwl#>
Ontology: <http://purl.obolibrary.org/obo/nav.owl>
ObjectProperty: BFO_0000050
AnnotationProperty: oio:source
Class: NAV_0000001
  Annotations: rdfs:label "vehicle"
Class: NAV_0000002
  Annotations: rdfs:label "boat"
  SubClassOf: NAV_0000001  # REMARK, with a comma
Class: NAV_0000003
  SubClassOf: Annotations: oio:source "logbook" NAV_0000001
  Annotations: rdfs:label "sailboat"
Class: NAV_0000004 Annotations: rdfs:label "dinghy" SubClassOf: NAV_0000001
Class: NAV_0000010
  Annotations: rdfs:label "hull"
  SubClassOf: Annotations: oio:source "logbook" BFO_0000050 some NAV_0000002
Class: NAV_0000011
  Annotations: rdfs:label "keel"
  SubClassOf: BFO_0000050 some NAV_0000002,  # REMARK on this line
              (BFO_0000050 some NAV_0000010)
Class: NAV_0000012
  Annotations: rdfs:label "mast"
"""
_TURTLE = """\
PREFIX owl: <http://www.w3.org/2002/07/owl#>
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix nav: <http://purl.obolibrary.org/obo/NAV_> .
@base <http://purl.obolibrary.org/obo/> .

<nav.owl> a owl:Ontology .
<BFO_0000050> a owl:ObjectProperty . oio:source a owl:AnnotationProperty .

nav:0000001 a owl:Class ;
    rdfs:label "vehicle" .

nav:0000002 a owl:Class ;
    rdfs:subClassOf nav:0000001 ; # REMARK; with a "quote
    rdfs:label '''boat''' .

nav:0000003 a owl:Class ; rdfs:label "sailboat" ; rdfs:subClassOf nav:0000001 .
[] a owl:Axiom ; owl:annotatedSource nav:0000003 ; owl:annotatedProperty rdfs:subClassOf ;
    owl:annotatedTarget nav:0000001 ; oio:source "logbook" .

nav:0000004 a owl:Class ;
    rdfs:label "dinghy" ; .
nav:0000004 rdfs:subClassOf nav:0000001.
[ a owl:Axiom ; owl:annotatedSource nav:0000004 ; owl:annotatedProperty rdfs:label ;
  owl:annotatedTarget "dinghy" ; oio:source "logbook" ] .

nav:0000010 a owl:Class ;
    rdfs:label "hull" ;
    rdfs:subClassOf _:boat .
_:boat a owl:Restriction ; owl:onProperty <BFO_0000050> ; owl:someValuesFrom nav:0000002 .
_:note a owl:Axiom ; owl:annotatedSource nav:0000010 ; owl:annotatedProperty rdfs:subClassOf .
_:note owl:annotatedTarget _:boat ; oio:source "logbook" .

nav:0000011 a owl:Class ;
    rdfs:label "keel" ;
    rdfs:subClassOf _:boat, # REMARK on this line
        [ a owl:Restriction ; owl:onProperty <BFO_0000050> ; owl:someValuesFrom nav:0000010 ] .

nav:0000012 a owl:Class ;
    rdfs:label "mast" .
"""
_RDF_XML = """\
<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [ <!ENTITY obo "http://purl.obolibrary.org/obo/"> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
\txmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:oio="http://www.geneontology.org/formats/oboInOwl#">
\t<owl:Ontology rdf:about="&obo;nav.owl"/>
\t<owl:ObjectProperty rdf:about="&obo;BFO_0000050"/>
\t<owl:AnnotationProperty rdf:about="http://www.geneontology.org/formats/oboInOwl#source"/>
\t<owl:Class rdf:about="&obo;NAV_0000002">
\t\t<rdfs:label><![CDATA[boat]]></rdfs:label>
\t\t<rdfs:subClassOf>
\t\t\t<owl:Class rdf:about="&obo;NAV_0000001"><rdfs:label>vehicle</rdfs:label></owl:Class>
\t\t</rdfs:subClassOf> <!-- REMARK <with> a tag -->
\t</owl:Class>
\t<owl:Class rdf:about='&obo;NAV_0000003' rdfs:label="sailboat">
\t\t<rdfs:subClassOf rdf:resource="&obo;NAV_0000001"/>
\t</owl:Class>
\t<owl:Axiom>
\t\t<owl:annotatedSource rdf:resource="&obo;NAV_0000003"/>
\t\t<owl:annotatedProperty rdf:resource="http://www.w3.org/2000/01/rdf-schema#subClassOf"/>
\t\t<owl:annotatedTarget rdf:resource="&obo;NAV_0000001"/>
\t\t<oio:source>logbook</oio:source>
\t</owl:Axiom>
\t<rdf:Description rdf:about="&obo;NAV_0000004">
\t\t<rdf:type rdf:resource="http://www.w3.org/2002/07/owl#Class"/>
\t\t<rdfs:subClassOf rdf:resource="&obo;NAV_0000001"/><rdfs:label>dinghy</rdfs:label>
\t</rdf:Description>
\t<owl:Class rdf:about="&obo;NAV_0000010">
\t\t<rdfs:label>hull</rdfs:label>
\t\t<rdfs:subClassOf rdf:nodeID="boat"/>
\t</owl:Class>
\t<!-- REMARK on the next element -->
\t<owl:Restriction rdf:nodeID="boat">
\t\t<owl:onProperty rdf:resource="&obo;BFO_0000050"/>
\t\t<owl:someValuesFrom rdf:resource="&obo;NAV_0000002"/>
\t</owl:Restriction>
\t<owl:Axiom>
\t\t<owl:annotatedSource rdf:resource="&obo;NAV_0000010"/>
\t\t<owl:annotatedProperty rdf:resource="http://www.w3.org/2000/01/rdf-schema#subClassOf"/>
\t\t<owl:annotatedTarget rdf:nodeID="boat"/>
\t\t<oio:source>logbook</oio:source>
\t</owl:Axiom>
\t<owl:Class rdf:about="&obo;NAV_0000011">
\t\t<rdfs:label>keel</rdfs:label>
\t\t<rdfs:subClassOf rdf:nodeID="boat"/>
\t\t<rdfs:subClassOf rdf:parseType="Resource">
\t\t\t<rdf:type rdf:resource="http://www.w3.org/2002/07/owl#Restriction"/>
\t\t\t<owl:onProperty rdf:resource="&obo;BFO_0000050"/>
\t\t\t<owl:someValuesFrom rdf:resource="&obo;NAV_0000010"/>
\t\t</rdfs:subClassOf>
\t</owl:Class>
\t<owl:Class rdf:about="&obo;NAV_0000012" rdfs:label="mast"/>
</rdf:RDF>
"""


def _owl_xml():
    def cls(iri):
        return f'<o:Class IRI="{iri.removeprefix(OBO)}"/>'

    def part_of(iri):
        return f'<o:ObjectSomeValuesFrom><o:ObjectProperty IRI="BFO_0000050"/>{cls(iri)}</o:ObjectSomeValuesFrom>'

    source = '<o:AnnotationProperty IRI="http://www.geneontology.org/formats/oboInOwl#source"/>'
    note = f"<o:Annotation>{source}<o:Literal>logbook</o:Literal></o:Annotation>"
    pairs = [cls(BOAT) + cls(VEHICLE), note + cls(SAILBOAT) + cls(VEHICLE), cls(DINGHY) + cls(VEHICLE)]
    pairs += [note + cls(HULL) + part_of(BOAT), cls(KEEL) + part_of(BOAT), cls(KEEL) + part_of(HULL)]
    declared = [*map(cls, CLASSES), '<o:ObjectProperty IRI="BFO_0000050"/>', source]
    lines = ['<o:Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/>']
    lines += [f"<o:Declaration>{entity}</o:Declaration>" for entity in declared]
    lines += [f"<o:SubClassOf>{pair}</o:SubClassOf> <!-- REMARK -->" for pair in pairs]
    lines += [
        f'<o:AnnotationAssertion><o:AnnotationProperty abbreviatedIRI="rdfs:label"/><o:IRI>{iri}</o:IRI>'
        f"<o:Literal>{label}</o:Literal></o:AnnotationAssertion>"
        for iri, label in zip(CLASSES, "vehicle boat sailboat dinghy hull keel mast".split(), strict=True)
    ]
    opening = (
        f'<o:Ontology xmlns:o="http://www.w3.org/2002/07/owl#" xml:base="{OBO}" ontologyIRI="{OBO}nav.owl">'
    )
    return "\n  ".join([opening, *lines]) + "\n</o:Ontology>\n"


TYPED = {
    "OBO": _OBO,
    "functional": _FUNCTIONAL,
    "Manchester": _MANCHESTER,
    "Turtle": _TURTLE,
    "RDF/XML": _RDF_XML,
    "OWL/XML": _owl_xml(),
}


def is_a(cls, parent):
    return (SUBCLASS, cls, parent)


def part_of(cls, whole):
    return (SUBCLASS, cls, (SOME, PART_OF, whole))


def nav(folder, syntax="OBO", name="nav-edit.owl"):
    return write(folder, name, TYPED[syntax])


def accepted(source, *changes, folder=None):
    """An open review of a file or an ontology, in which these changes or axioms are accepted."""
    ontology = source if isinstance(source, owlembed.Ontology) else owlembed.load(source)
    folder = folder or ontology.path.with_suffix(".review")
    changes = [change if isinstance(change, Change) else Change.add(change) for change in changes]
    reasons = (Reason(Basis.NOTE, "for a test"),)
    rows = [Finding(rank, 0.5, change, "", reasons) for rank, change in enumerate(changes, 1)]
    owlembed.write_review(rows, ontology, folder)
    review = owlembed.open_review(folder, ontology)
    review.accept(*rows)
    return review


def changed_lines(old, new):
    lines = list(unified_diff(old.splitlines(), new.splitlines(), n=0))[2:]
    return [f"{line[0]} {line[1:]}" for line in lines if line[0] in "+-"]
