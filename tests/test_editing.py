"""Edits in each syntax: what the file means afterwards, which bytes stay, and what OWLAPI makes of it."""

import codecs
import random
import re
import subprocess

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import owlembed
from owlembed.changes import Change, NewTerm
from owlembed.editing.obo import OboEditor
from owlembed.editing.plan import plan_edits
from owlembed.editing.source import Source, unified_diff
from owlembed.logic.terms import AND, EQUIVALENT, NOT, OR, SOME, SUBCLASS, literal, make, substitute
from owlembed.owl.document import ANNOTATION, COMMENT, OBO, OIO
from owlembed.owl.texts import one_line
from tests.editing import (
    BOAT,
    DINGHY,
    HULL,
    KEEL,
    MAST,
    PART_OF,
    SAILBOAT,
    TYPED,
    VEHICLE,
    changed_lines,
    is_a,
    nav,
    part_of,
)
from tests.helpers import ORCHARD, axioms, write
from tests.oracle import JARS_4_5

every_syntax = pytest.mark.parametrize("syntax", TYPED)
AWKWARD = st.lists(
    st.sampled_from([*"\"'\\!{}<>&#[](),;.é舟 a", "]]>", '"""', "-->", "Class:", "{a=b}", "\n"]), max_size=6
).map(lambda parts: f"x{''.join(parts)}".strip())


@pytest.fixture(scope="module")
def owlapi(java):
    return java("Saver.java", JARS_4_5)


def edit(path, *changes, **options):
    plan = plan_edits(owlembed.load(path), changes, **options)
    plan.save()
    return plan


def random_changes(rng, ontology, texts, nested):
    classes, roles = sorted(ontology.own_classes - ontology.names.obsolete), sorted(ontology.entities["P"])
    stated = sorted((a for a in ontology.axioms if a[0] == SUBCLASS), key=repr)

    def filler():
        cls, other = rng.sample(classes, 2)
        role = rng.choice(roles)
        shapes = [
            make(AND, [cls, (SOME, role, other)]),
            make(OR, [cls, other]),
            ("ObjectMinCardinality", 2, role, cls),
        ]
        return rng.choice([cls, *shapes]) if nested else cls

    def said():
        return rng.choice([rng.choice(classes), (SOME, rng.choice(roles), filler())])

    changes = [Change.add((SUBCLASS, rng.choice(classes), said())) for _ in range(rng.randrange(4))]
    for old in rng.sample(stated, rng.randrange(5)):
        changes.append(rng.choice([Change.remove(old), Change.replace(old, (SUBCLASS, old[1], said()))]))
    for text in texts:
        term = NewTerm.requested(
            text, rng.choice(["", f"Of {text}"]), [f"{text} too"], rng.choice(["", "PMID:7", text])
        )
        definition = make(
            EQUIVALENT, [term.iri, make(AND, [rng.choice(classes), (SOME, roles[0], filler())])]
        )
        changes += [Change.add(axiom, [term]) for axiom in (is_a(term.iri, rng.choice(classes)), definition)]
    return [change for change in changes if change.added not in ontology.axioms]


def made(ontology, changes, plan):
    """The axioms that these changes should leave, worked out apart from the plan's own lists."""
    real = {old: term.iri for old, term in plan.created.items()}
    added = {substitute(change.added, real) for change in changes if change.added}
    return (ontology.axioms - {change.removed for change in changes}) | added


@every_syntax
@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    texts=st.lists(AWKWARD, max_size=2, unique_by=one_line),
    note=AWKWARD,
    mark=st.sampled_from([b"", codecs.BOM_UTF8]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_random_changes_give_exactly_the_intended_ontology(
    syntax, tmp_path, seed, texts, note, mark, newline
):
    path = write(tmp_path, "nav.owl", mark + TYPED[syntax].replace("\n", newline).encode())
    before = owlembed.load(path)
    changes = random_changes(random.Random(seed), before, texts, nested=syntax != "OBO")
    notes = {change: [(ANNOTATION, COMMENT, literal(note))] for change in changes[:1] if change.added}
    plan = edit(path, *changes, keep_redundant=True, notes=notes)
    after, data = owlembed.load(path), path.read_bytes()

    assert not plan.left
    assert after.axioms == made(before, changes, plan)
    for term in plan.created.values():
        assert after.names.labels[term.iri] == [one_line(term.label)]
        assert after.names.synonyms[term.iri] == [one_line(term.synonyms[0])]
        assert after.names.definitions.get(term.iri, [""]) == [one_line(term.definition)]
    noted, old_notes = after.documents[0].axiom_annotations, before.documents[0].axiom_annotations
    assert all(noted[axiom] == pairs for axiom, pairs in old_notes.items() if axiom in after.axioms)
    assert all(noted[axiom] == [(COMMENT, literal(note))] for axiom in plan.added[: len(notes)])
    assert data.startswith(mark + TYPED[syntax][:20].replace("\n", newline).encode())
    assert set(re.findall(rb"\r?\n", data)) == {newline.encode()}
    assert data.count(b"REMARK") == TYPED[syntax].count("REMARK")


@every_syntax
def test_owlapi_reads_the_edit_of_a_typed_file(syntax, tmp_path, owlapi):
    old, path = nav(tmp_path, syntax, "old.owl"), nav(tmp_path, syntax)
    edit(path, Change.add(part_of(MAST, SAILBOAT)), Change.replace(part_of(HULL, BOAT), is_a(HULL, VEHICLE)))
    rows = owlapi.ask("compare", old, path)
    found = {(sign, axiom) for sign, text in rows for axiom in axioms(text)}
    assert len(rows) == 3
    assert found == {("+", part_of(MAST, SAILBOAT)), ("+", is_a(HULL, VEHICLE)), ("-", part_of(HULL, BOAT))}


@pytest.mark.parametrize("syntax", ["OBO", "functional", "Manchester", "OWL/XML"])
def test_saving_again_through_owlapi_changes_no_line(syntax, tmp_path, owlapi, monkeypatch):
    monkeypatch.setattr("owlembed.editing.plan.incoherent", lambda *_: [])  # many random axioms are absurd
    start, path, again = (tmp_path / f"{name}.owl" for name in ("start", "orchard", "again"))
    # The first save adds declarations, and only the second sorts them in.
    owlapi.ask("save", ORCHARD, syntax, path)
    owlapi.ask("save", path, syntax, start)
    before = owlembed.load(start)
    for seed in range(3):
        path.write_bytes(start.read_bytes())
        changes = random_changes(random.Random(seed), before, ['a "new" <one> & {more}'], nested=False)
        plan = edit(path, *changes)
        owlapi.ask("save", path, syntax, again)
        assert not plan.left
        assert len(plan.added) >= 2
        assert changed_lines(path.read_text(), again.read_text()) == []


@pytest.mark.parametrize(
    ("syntax", "lines"),
    [
        ("OBO", ["+ relationship: part_of NAV:0000003 ! sailboat"]),
        (
            "functional",
            ["+   SubClassOf(obo:NAV_0000011 ObjectSomeValuesFrom(obo:BFO_0000050 obo:NAV_0000003))"],
        ),
        ("Manchester", ["+               BFO_0000050 some NAV_0000003,"]),
    ],
)
def test_one_axiom_is_one_line_in_the_files_own_words(syntax, lines, tmp_path):
    path = nav(tmp_path, syntax)
    edit(path, Change.add(part_of(KEEL, SAILBOAT)))
    assert changed_lines(TYPED[syntax], path.read_text()) == lines


@every_syntax
def test_adding_and_removing_again_gives_the_old_bytes(syntax, tmp_path):
    path = nav(tmp_path, syntax)
    both = [is_a(KEEL, MAST), part_of(BOAT, HULL), part_of(KEEL, SAILBOAT)]
    edit(path, *map(Change.add, both))
    assert owlembed.load(path).axioms >= set(both)
    edit(path, *map(Change.remove, both))
    assert path.read_text() == TYPED[syntax]


def test_n_triples_stay_n_triples(tmp_path):
    triples = pyoxigraph.parse(TYPED["Turtle"], pyoxigraph.RdfFormat.TURTLE)
    path = write(tmp_path, "nav.nt", pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES))
    before = owlembed.load(path)
    definition = make(EQUIVALENT, [MAST, make(AND, [VEHICLE, (SOME, PART_OF, BOAT)])])
    edit(path, Change.add(definition), Change.remove(part_of(HULL, BOAT)), Change.remove(part_of(KEEL, HULL)))
    assert list(pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.N_TRIPLES))
    assert owlembed.load(path).axioms == before.axioms - {part_of(HULL, BOAT), part_of(KEEL, HULL)} | {
        definition
    }
    assert "annotatedSource" in path.read_text()
    assert path.read_text().count("someValuesFrom") == 2


def test_mixed_line_ends_and_stray_bytes_stay(tmp_path):
    data = TYPED["OBO"].encode().replace(b"name: boat\n", b"name: bo\xe9t\r\n").removesuffix(b"\n")
    path = write(tmp_path, "nav.obo", data)
    edit(path, Change.add(is_a(MAST, HULL)), Change.remove(is_a(BOAT, VEHICLE)))
    expected = data.replace(b"\r\nis_a: NAV:0000001 ! vehicle\n", b"\r\n")
    assert path.read_bytes() == expected.replace(b"mast\n", b"mast\nis_a: NAV:0000010 ! hull\n")


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_xml_keeps_its_encoding(encoding, tmp_path):
    text = TYPED["RDF/XML"].replace('"1.0"', f'"1.0" encoding="{encoding}"').replace("keel", "quillé")
    path, term = write(tmp_path, "nav.owl", text.encode(encoding)), NewTerm.requested("é 舟")
    (created,) = edit(path, Change.add(is_a(term.iri, BOAT), [term])).created.values()
    assert all(line[0] == "+" for line in changed_lines(text, path.read_bytes().decode(encoding)))
    assert owlembed.load(path).names.label(created.iri) == "é 舟"


@pytest.mark.parametrize(
    ("syntax", "axiom", "why"),
    [
        ("OBO", part_of(MAST, make(OR, [BOAT, DINGHY])), "nested"),
        ("OBO", ("ClassAssertion", BOAT, PART_OF + "x"), "no line"),
        ("Manchester", (SUBCLASS, (NOT, HULL), (NOT, KEEL)), "no frame"),
        ("Turtle", make("DisjointClasses", [HULL, KEEL, MAST]), "does not write"),
    ],
)
def test_what_a_syntax_cannot_hold_is_left_and_the_rest_is_written(syntax, axiom, why, tmp_path):
    path, unwritable = nav(tmp_path, syntax), Change.replace(is_a(BOAT, VEHICLE), axiom)
    before = owlembed.load(path)
    plan = edit(path, unwritable, Change.add(is_a(DINGHY, HULL)))
    assert list(plan.left) == [unwritable]
    assert why in plan.left[unwritable]
    assert owlembed.load(path).axioms == before.axioms | {is_a(DINGHY, HULL)}


def test_an_obo_term_gets_one_definition_which_can_be_replaced(tmp_path):
    path = nav(tmp_path)
    first, second = (make(EQUIVALENT, [MAST, make(AND, [HULL, (SOME, PART_OF, c)])]) for c in (BOAT, DINGHY))
    assert list(edit(path, Change.add(first), Change.add(second)).left) == [Change.add(second)]
    assert not edit(path, Change.replace(first, second)).left
    assert changed_lines(TYPED["OBO"], path.read_text()) == [
        "+ intersection_of: NAV:0000010 ! hull",
        "+ intersection_of: part_of NAV:0000004 ! dinghy",
    ]


def test_an_obo_relation_without_a_typedef_keeps_its_short_name(tmp_path):
    path = write(
        tmp_path,
        "nav.obo",
        TYPED["OBO"].replace("name: mast", "name: mast\nrelationship: held_by NAV:0000010"),
    )
    edit(path, Change.add((SUBCLASS, KEEL, (SOME, OBO + "nav#held_by", HULL))))
    assert "name: keel\nrelationship: held_by NAV:0000010 ! hull\n" in path.read_text()


def test_an_axiom_in_the_obo_header_is_not_half_removed(tmp_path):
    header = f"ontology: nav\nowl-axioms: Ontology(SubClassOf(<{BOAT}> <{VEHICLE}>))"
    path = write(tmp_path, "nav.obo", TYPED["OBO"].replace("ontology: nav", header))
    plan = edit(path, Change.remove(is_a(BOAT, VEHICLE)))
    assert (plan.files, len(plan.left)) == ([], 1)


@pytest.mark.parametrize(
    "damage", [("name: keel", "name: kee"), (' {source="logbook"}', ""), ("id: NAV:0000011", "")]
)
def test_the_read_back_catches_an_editor_that_does_more(damage, tmp_path, monkeypatch):
    def careless_text(editor, text=OboEditor.text):
        written = text(editor)
        return written.replace(*damage) if "is_a: NAV:0000010" in written else written

    monkeypatch.setattr(OboEditor, "text", careless_text)
    path, changes = (
        nav(tmp_path),
        [Change.add(a) for a in (is_a(MAST, BOAT), is_a(MAST, HULL), is_a(KEEL, BOAT))],
    )
    plan = edit(path, *changes)
    assert list(plan.left) == [changes[1]]
    assert changed_lines(TYPED["OBO"], path.read_text()) == ["+ is_a: NAV:0000002 ! boat"] * 2


@pytest.mark.parametrize("syntax", ["functional", "Manchester", "Turtle", "RDF/XML", "OWL/XML"])
def test_names_that_are_new_to_the_file_are_declared(syntax, tmp_path, owlapi):
    old, path = nav(tmp_path, syntax, "old.owl"), nav(tmp_path, syntax)
    change = Change.add((SUBCLASS, MAST, (SOME, "http://example.org/carries", "http://example.org/Sail")))
    edit(path, change, notes={change: [(ANNOTATION, OIO + "notes", literal("seen"))]})
    assert sorted(text for _, text in owlapi.ask("compare", old, path) if text.startswith("Declaration")) == [
        f"Declaration(AnnotationProperty(<{OIO}notes>))",
        "Declaration(Class(<http://example.org/Sail>))",
        "Declaration(ObjectProperty(<http://example.org/carries>))",
    ]


@settings(max_examples=20)
@given(seed=st.integers(0, 10**6), ending=st.sampled_from(["", "\n", "\r\n"]))
def test_git_applies_our_diff(tmp_path, seed, ending):
    rng = random.Random(seed)
    old = [f"line {rng.randrange(40)}" for _ in range(300)]
    new = list(old)
    for _ in range(rng.randrange(1, 6)):
        place = rng.choice([0, len(new), rng.randrange(len(new))])
        new[place : place + rng.randrange(3)] = ["new"] * rng.choice([1, 2, 150])
    before, after = ((ending or "\n").join(lines) + ending for lines in (old, new))
    path = write(tmp_path, "file", before)
    subprocess.run(
        ["git", "apply", "-p0"],
        input=unified_diff("file", before, after).encode(),
        check=True,
        capture_output=True,
    )
    assert path.read_bytes() == after.encode() == Source(before.encode()).encode(after.replace("\r", ""))
