"""What `check` reads from names and definitions: duplicates, and doubtful and missing axioms."""

import zlib

import pytest

import owlembed
from owlembed.changes import Action, Decided
from owlembed.checking.check import check
from tests.helpers import write

BOATS = ["sloop", "ketch", "yawl", "cutter", "schooner", "brig", "barque", "lugger"]
PARTS = ["mast", "rudder", "keel", "hatch"]


def term(label, *lines, definition=""):
    """An OBO stanza. Each line is `TAG [RELATION] label`."""
    text = f"[Term]\nid: {identifier(label)}\nname: {label}\n"
    if definition:
        text += f'def: "{definition}" []\n'
    for line in lines:
        tag, _, target = line.rpartition(": ")
        text += f"{tag.replace(' ', ': ') if ' ' in tag else tag + ':'} {identifier(target)}\n"
    return text + "\n"


def identifier(label):
    return f"YARD:{zlib.crc32(label.encode())}"


def part(boat, kind):
    definition = f"A {kind} that is part of a {boat}."
    return term(f"{boat} {kind}", f"is_a: {kind}", f"relationship part_of: {boat}", definition=definition)


def yard():
    """The lugger has no parts yet."""
    stanzas = [term("boat"), term("fitting"), term("light", "is_a: fitting")]
    stanzas += [term(boat, "is_a: boat", definition=f"A boat with the {boat} rig.") for boat in BOATS]
    stanzas += [term(kind, "is_a: fitting") for kind in PARTS]
    stanzas += [part(boat, kind) for boat in BOATS[:-1] for kind in PARTS]
    for side in ("port", "starboard"):
        for kind in ("light", *PARTS):
            stanzas.append(term(f"{side} {kind}", f"is_a: {kind}"))
            stanzas.append(term(f"{side} spare {kind}", f"is_a: {side} {kind}"))
    relations = "".join(f"[Typedef]\nid: {name}\nname: {name}\n\n" for name in ("part_of", "tows"))
    return "format-version: 1.2\nontology: yard\n\n" + relations + "".join(stanzas)


@pytest.fixture
def run(tmp_path):
    def checked(more, base=None, **options):
        edit = owlembed.load(write(tmp_path, "edit.obo", yard() + more))
        before = None if base is None else write(tmp_path, "base.obo", yard() + base)
        return check(edit, before, text=False, **options)

    return checked


def remedies(report, kind="doubtful"):
    return {
        p.text: report.advice(p).removeprefix("replace it with ") for p in report.problems if p.kind == kind
    }


MAST = "A mast that is part of a lugger."
CASES = {
    "parent": (
        term("lugger mast", "is_a: keel", "relationship part_of: lugger", definition=MAST),
        {"'lugger mast' SubClassOf keel": "'lugger mast' SubClassOf mast"},
    ),
    "filler": (
        term("lugger mast", "is_a: mast", "relationship part_of: brig", definition=MAST),
        {"'lugger mast' SubClassOf part_of some brig": "'lugger mast' SubClassOf part_of some lugger"},
    ),
    "property": (
        term("lugger mast", "is_a: mast", "relationship tows: lugger", definition=MAST),
        {"'lugger mast' SubClassOf tows some lugger": "'lugger mast' SubClassOf part_of some lugger"},
    ),
    "swap": (
        term("lugger mast", "is_a: lugger", "relationship part_of: mast"),
        {
            "'lugger mast' SubClassOf lugger": "'lugger mast' SubClassOf mast",
            "'lugger mast' SubClassOf part_of some mast": "'lugger mast' SubClassOf part_of some lugger",
        },
    ),
    "logical definition": (
        term("tall spar", "intersection_of: mast", "intersection_of part_of: tender", definition=MAST)
        + term("tender", "is_a: boat"),
        {"'tall spar' EquivalentTo mast and (part_of some tender)": "'tall spar' EquivalentTo mast and (part_of some lugger)"},
    ),
    "opposite": (
        term("port bow light", "is_a: starboard light"),
        {"'port bow light' SubClassOf 'starboard light'": "'port bow light' SubClassOf 'port light'"},
    ),
}  # fmt: skip


def test_a_sound_ontology_and_a_sound_edit_raise_nothing(run):
    assert run("").problems == []
    assert run(part("lugger", "mast"), "").problems == []


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("base", [None, ""], ids=["audit", "edit"])
def test_a_mistake_is_doubted_with_the_better_axiom(run, case, base):
    stanzas, expected = CASES[case]
    report = run(stanzas, base)
    assert remedies(report) == expected
    assert report.fails(strict=True)
    assert not report.fails()


def test_the_evidence_quotes_the_definition_and_counts_the_precedents(run):
    (problem,) = run(CASES["filler"][0]).problems
    assert 'its definition says "is part of a lugger", and 28 of 28 other terms' in problem.evidence
    assert '7 of 7 other terms named "… mast"' in problem.evidence


def test_a_new_term_with_a_provisional_id_is_checked_too(run):
    stanza, expected = CASES["filler"]
    assert remedies(run(stanza.replace(identifier("lugger mast"), "TEMP:1"), "")) == expected


def test_an_edit_is_not_blamed_for_an_old_mistake(run):
    wrong = CASES["filler"][0]
    assert (
        run(
            wrong.replace("name: lugger mast", 'name: lugger mast\nsynonym: "lug pole" EXACT []'), wrong
        ).fails(strict=True)
        is False
    )


def test_a_repeated_mistake_does_not_vouch_for_itself(run):
    stanzas = "".join(
        term(f"{size} lugger rudder", "is_a: hatch") for size in ("big", "small", "old", "new", "red")
    )
    assert len(remedies(run(stanzas, ""))) == 5


def test_what_a_new_term_lacks_is_a_note(run):
    report = run(term("lugger mast", "is_a: mast", definition=MAST), "")
    assert [(p.kind, p.remedy.action) for p in report.problems] == [("missing", Action.ADD)]
    assert report.problems[0].text.startswith("'lugger mast' SubClassOf part_of some lugger")
    assert not report.fails(strict=True)


def test_a_definition_that_contradicts_label_and_axioms_gets_no_remedy(run):
    (problem,) = run(
        term("lugger mast", "is_a: mast", "relationship part_of: lugger", definition="A keel that is tall.")
    ).problems
    assert problem.remedy is None
    assert "the definition may be wrong" in problem.evidence


@pytest.mark.parametrize("base", [None, ""], ids=["audit", "edit"])
def test_a_duplicate_in_other_words_is_found_and_can_be_silenced(run, base):
    second = term("mast of sloop", "is_a: mast", "relationship part_of: sloop")
    (problem,) = run(second, base).problems
    assert problem.kind == "duplicate"
    assert set(problem.text.split(" may be the same as ")) == {"'mast of sloop'", "'sloop mast'"}
    assert run(second, base, decided=Decided(withheld=frozenset([problem.change]))).problems == []
    assert run(second + term("oar", "is_a: fitting"), second).problems == []
