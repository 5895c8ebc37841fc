"""A small ontology with text definitions, and a list that has every kind of row."""

from pathlib import Path

import owlembed
from owlembed.changes import Basis, Change, Finding, NewTerm, Reason
from owlembed.review.sentences import Phrasing
from tests.helpers import T, ofn, write

HOSTILE = "=1+1 </script><img src=x onerror=alert(1)> <!-- $name [red]梁"
TERMS = {
    "plant": "A living thing that makes its own food from light.",
    "tree": "A plant with one woody trunk.",
    "fruit": "The part of a plant that holds its seeds.",
    "pome": "A fruit whose flesh surrounds a papery core with several seeds.",
    "drupe": "A fruit whose flesh surrounds a single stone.",
    "berry": "A fruit that is fleshy throughout.",
    "quince": "A hard yellow fruit with a papery core and no stone.",
    "plum": "A purple fruit with a single stone.",
    "jam": "Fruit boiled with sugar.",
}
JAMS = ("quince", "plum", "pome", "drupe", "berry")
BODY = """SubClassOf(:tree :plant) SubClassOf(:pome :fruit) SubClassOf(:drupe :fruit) SubClassOf(:berry :fruit)
    SubClassOf(:quince :fruit) SubClassOf(:plum :berry) SubClassOf(:plum :tree) SubClassOf(:plum :fruit)
    SubClassOf(:quince ObjectSomeValuesFrom(:part_of :tree)) Declaration(ObjectProperty(:madeFrom))
    SubClassOf(<javascript:alert(1)> :fruit)"""


def garden():
    lines = [
        BODY,
        *(f'AnnotationAssertion(obo:IAO_0000115 :{name} "{text}")' for name, text in TERMS.items()),
    ]
    lines += [f'SubClassOf(:{f}_jam :jam) AnnotationAssertion(rdfs:label :{f}_jam "{f} jam")' for f in JAMS]
    lines += [
        f'AnnotationAssertion({key} <javascript:alert(1)> "{HOSTILE}")'
        for key in ("rdfs:label", "obo:IAO_0000115")
    ]
    return owlembed.load(write(Path(), "garden.ofn", ofn("\n".join(lines))))


def findings(ontology):
    """1 a parent, 2 a replacement, 3 a removal, 4 a new term, 5 hostile text, 6 to 10 one pattern."""
    axiom, rows = ontology.parse_axiom, []

    def add(change, *reasons, **fields):
        text = Phrasing(ontology, change.new_terms).manchester(change)
        rows.append(Finding(len(rows) + 1, 0.9, change, text, reasons, **{"tier": "likely"} | fields))

    add(
        Change.add(axiom("quince SubClassOf pome")),
        Reason(Basis.CONSEQUENCE, "would make its parent fruit redundant"),
        Reason(Basis.DEFINITION, "both definitions speak of a papery core", quote="papery core"),
        Reason(Basis.DEFINITION, "its definition does not call it fleshy", against=True, quote="hard"),
        alternatives=(Change.add(axiom("quince SubClassOf berry")),),
    )
    add(
        Change.replace(axiom("plum SubClassOf berry"), axiom("plum SubClassOf drupe")),
        Reason(Basis.DEFINITION, "it has a stone", quote="single stone"),
        fault="doubtful",
        tier="possible",
    )
    add(Change.remove(axiom("plum SubClassOf tree")), Reason(Basis.LOGIC, "it is a fruit"), fault="doubtful")
    medlar = NewTerm.requested("medlar", "A brown pome that is eaten when overripe.")
    add(
        Change.add(("SubClassOf", medlar.iri, T + "pome"), [medlar]),
        Reason(Basis.DEFINITION, "its definition names the parent", quote="pome"),
        alternatives=(Change.add(("SubClassOf", medlar.iri, T + "fruit"), [medlar]),),
    )
    add(Change.add(("SubClassOf", "javascript:alert(1)", T + "berry")), Reason(Basis.NOTE, HOSTILE))
    for fruit in JAMS:
        add(
            Change.add(axiom(f"'{fruit} jam' SubClassOf madeFrom some {fruit}")),
            Reason(Basis.PATTERN, "a jam is made from the fruit in its name"),
            pattern="jams",
        )
    return rows
