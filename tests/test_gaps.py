"""The second stage: objections, evidence, tiers, patterns as units, and logical definitions."""

import json

import numpy as np
import pytest

import owlembed
from owlembed.changes import Basis, Change, Decided
from owlembed.gaps import units
from owlembed.gaps.objections import Fault
from owlembed.gaps.reader import question
from owlembed.gaps.second_stage import SecondStage, places_in_groups
from owlembed.gaps.suggester import Suggester
from owlembed.gaps.weights import ANY_OTHER, SHIPPED, weights_for
from owlembed.placement.catalogue import Wording
from owlembed.suggestions.request import Request
from owlembed.support.errors import ModelError, QueryError
from owlembed.text.entailment import find_entailment
from tests.helpers import T, assert_sound, inline

JAMS = "'X jam' SubClassOf 'Y jam', where X SubClassOf Y"


def term(name, text, parent="Thing"):
    """`text` is a label, or 'label: definition'."""
    label, _, definition = text.partition(": ")
    axioms = f'SubClassOf(:{name} :{parent}) AnnotationAssertion(rdfs:label :{name} "{label}")'
    return axioms + (f' AnnotationAssertion(obo:IAO_0000115 :{name} "{definition}")' if definition else "")


def ask(suggester, **request):
    return suggester.answer(Request.of(suggester.ontology, **request))


def small(body):
    ontology = inline(body)
    return Suggester(ontology, owlembed.train(ontology, dim=4, passes=1))


@pytest.mark.parametrize(
    ("subject", "target", "fault"),
    [
        ("fake leather cloth", "leather cloth", Fault.DENIAL),
        ("fake leather cloth", "cloth", None),
        ("rim of a cup", "cup", Fault.ATTACHMENT),
        ("kind of cup: A cup of some make.", "cup", None),
        ("tea in a cup of tea", "tea", None),
        ("non-woven cloth", "woven cloth", Fault.DENIAL),
        ("woven cloth", "nonwoven cloth", Fault.DENIAL),
        ("mug: A vessel that is not a cup.", "cup", Fault.DENIAL),
        ("beaker: A cup without lids.", "cup with lid", Fault.DENIAL),
        ("tankard: A mug or a jug for beer.", "mug", Fault.ALTERNATIVE),
        ("tankard: A mug or a jug for beer.", "jug", Fault.ALTERNATIVE),
        ("wool or linen cloth", "wool cloth", Fault.ALTERNATIVE),
        ("left glove lining", "right glove part", Fault.CONTRAST),
        ("size 4 needle", "size 5 needle", Fault.CONTRAST),
        ("pelt: The skin of a rabbit.", "mouse skin", Fault.CONTRAST),
        ("helper: A cell that is CD4-positive.", "CD4-negative cell", Fault.CONTRAST),
        ("upper edge of lip", "edge of upper lip", Fault.ATTACHMENT),
        ("edge of upper lip", "upper lip edge", None),
        ("cloth", "woven cloth", Fault.REVERSAL),
        ("cloth", "tweed: A cloth of rough wool.", Fault.REVERSAL),
        ("left glove lining", "left glove part", None),
        ("upper glove seam", "superior seam", None),
        ("wool or linen cloth", "cloth", None),
        ("white non-woven cloth", "non-woven cloth", None),
        ("tankard: A mug for beer or cider.", "mug", None),
        ("size 4 needle", "needle", None),
    ],
)
def test_what_the_wording_speaks_against(subject, target, fault):
    stage = SecondStage(inline(term("A", subject) + term("B", target)))
    first, second = (stage.placer.catalogue.ids[T + name] for name in "AB")
    found = stage.measurer.wording.objections(first, second, is_relation=False)
    assert [objection.fault for objection in found] == ([fault] if fault else [])


@pytest.fixture(scope="module")
def vessels():
    texts = [
        "mug: A vessel with a handle.",
        "jug: A vessel with a spout.",
        "stein: A mug for beer. It has a lid.",
        "tankard: Made of pewter. A mug or a jug for beer.",
        "coffee mug",
    ]
    return small(term("V", "vessel") + " ".join(term(f"C{n}", text, "V") for n, text in enumerate(texts)))


def test_the_definitions_genus_leads_the_list_and_is_quoted(vessels):
    rows = {row.text: row for row in ask(vessels, top=2)}
    assert rows.keys() == {"stein SubClassOf mug", "'coffee mug' SubClassOf mug"}
    reason = rows["stein SubClassOf mug"].reasons[0]
    assert (reason.text, reason.quote) == ('its definition gives this genus: "A mug for beer."', "mug")


def test_an_objection_is_quoted_and_lowers_the_score(vessels):
    (doubted,), (sound,) = (ask(vessels, query=f"{name} SubClassOf mug") for name in ("tankard", "stein"))
    assert doubted.score < sound.score / 2
    (reason,) = (reason for reason in doubted.reasons if reason.basis == Basis.DEFINITION)
    assert reason.against
    assert reason.text.endswith('one alternative: "A mug or a jug for beer."')


def test_a_filler_of_another_sort_is_held_against_a_relation():
    colours = ("red", "white", "pink", "amber")
    body = [term(name, name, "colour") + term(f"{name}Wine", f"{name} wine", "wine") for name in colours]
    body += [f"SubClassOf(:{name}Wine ObjectSomeValuesFrom(:hasColour :{name}))" for name in colours[:3]]
    suggester = small(" ".join([*body, term("party", "party"), term("partyWine", "party wine", "wine")]))
    usual, odd = (
        ask(suggester, query=f"{name}Wine SubClassOf hasColour some {name}").checked
        for name in ("amber", "party")
    )
    assert "elsewhere this relation leads to some colour" in odd["evidence"]
    assert "elsewhere" not in usual["evidence"]
    assert odd["score"] < usual["score"]


def test_a_word_within_a_superclasss_name_is_no_genus():
    terms = [term("person", "person"), term("group", "group of persons")]
    terms += [
        term("crew", "crew: A group of persons who sail.", "group"),
        term("cook", "cook: A person who cooks."),
    ]
    suggester = small(" ".join(terms))
    crew, cook = (ask(suggester, query=f"{name} SubClassOf person").checked for name in ("crew", "cook"))
    assert ("genus" in crew["evidence"], "genus" in cook["evidence"]) == (False, True)


def test_tiers_follow_the_score(orchard, model):
    found = owlembed.suggest(orchard, model, top=60, kinds=["subclass", "relation"])
    assert {row.tier for row in found} == {"likely", "possible", "weak"}
    for row in found:
        assert (row.tier == "likely", row.weak, row.tier == "weak") == (
            row.score >= 0.9,
            *[row.score < 0.5] * 2,
        )


def test_another_method_keeps_its_own_scores(orchard):
    found = owlembed.suggest(orchard, owlembed.train(orchard, method="elem", steps=5), top=5)
    assert [row.tier for row in found] == [None] * 5


def test_an_ontology_that_was_learnt_from_gets_weights_without_it():
    sets = json.loads(SHIPPED.read_bytes())["without"]
    assert len({json.dumps(weights) for weights in sets.values()}) == len(sets) > 10
    assert weights_for(T)._asdict() == sets[ANY_OTHER]
    assert all(weights_for(namespace)._asdict() == weights for namespace, weights in sets.items())


def test_places_in_groups():
    groups, scores = np.array([7, 3, 7, 3, 7]), np.array([0.1, 0.5, 0.9, 0.6, 0.2])
    assert places_in_groups(groups, scores).tolist() == [2, 1, 0, 0, 1]


@pytest.fixture(scope="module")
def jams():
    """Each fruit is a berry, and only the first six jams are berry jams."""
    body = term("Fruit", "fruit") + term("Berry", "berry", "Fruit") + term("Jam", "jam")
    body += term("BerryJam", "berry jam", "Jam")
    for n, name in enumerate("aronia bramble currant dewb elder goji huckle lingon mulb rowan".split()):
        body += term(f"F{n}", name, "Berry") + term(f"J{n}", f"{name} jam", "BerryJam" if n < 6 else "Jam")
    return small(body)


def test_the_rows_of_a_pattern_are_marked(jams):
    found = ask(jams, top=2)
    assert [row.pattern for row in found] == [JAMS] * 2
    assert not found.patterns


def test_a_large_pattern_takes_one_row_and_can_be_opened(jams, monkeypatch):
    monkeypatch.setattr(units, "MANY_GAPS", 4)
    found = ask(jams, top=10)
    (row,), (pattern,) = (
        [row for row in found if row.axiom[2] == T + "BerryJam" and not row.weak],
        found.patterns,
    )
    assert (row.pattern, pattern.text, pattern.holding, pattern.fitting, pattern.gaps) == (
        JAMS,
        JAMS,
        6,
        10,
        4,
    )
    assert pattern.id in row.evidence
    assert all(map(jams.ontology.entails, pattern.examples))

    opened = ask(jams, pattern=pattern.id, top=100)
    assert {row.axiom for row in opened} == {("SubClassOf", f"{T}J{n}", T + "BerryJam") for n in range(6, 10)}
    assert_sound(jams.ontology, opened)
    with pytest.raises(QueryError, match="no pattern"):
        ask(jams, pattern="pa0")

    unwanted = Suggester(jams.ontology, jams.model, Decided(withheld=frozenset([Change.add(row.axiom)])))
    assert len(ask(unwanted, top=10).patterns) == 1


def test_an_analogous_pair_is_of_the_same_sort():
    body = term("Atom", "atom", "Matter") + term("Ion", "ion", "Matter") + term("Gate", "gate", "Building")
    body += term("A", "iron atom", "Atom") + term("I", "iron ion", "Ion") + term("G", "iron gate", "Building")
    (row,) = ask(small(body), query="'iron gate' SubClassOf gate")
    assert "iron atom" not in row.evidence
    body += term("Door", "door", "Building") + term("D", "iron door", "Door")
    (row,) = ask(small(body), query="'iron gate' SubClassOf gate")
    assert "as 'iron door' SubClassOf door" in row.evidence


def test_a_query_with_an_open_subject_and_filler_lists_that_relation(orchard, model):
    suggester = Suggester(orchard, model)
    found = ask(suggester, query="? SubClassOf 'made from' some ?", top=5)
    assert found == ask(suggester, relations=["made from"], kinds=["relation"], top=5)
    assert len(found) == 5


def test_a_definition_says_what_it_would_reclassify():
    body = term("Leaf", "leaf") + term("Oak", "oak") + term("OakLeaf", "oak leaf", "Leaf")
    body += term("Bract", "bract", "Leaf")
    body += "".join(f"SubClassOf(:{name} ObjectSomeValuesFrom(:on :Oak))" for name in ("OakLeaf", "Bract"))
    (row,) = (row for row in ask(small(body)) if row.kind == "definition")
    assert row.text == "'oak leaf' EquivalentTo leaf and (on some oak)"
    assert "it would classify bract under it" in row.evidence


def test_a_definition_may_have_several_differentiae():
    body = term("Box", "box") + term("Red", "red", "Colour") + term("Blue", "blue", "Colour")
    body += term("Oak", "oak", "Wood") + term("Pine", "pine", "Wood") + term("Ash", "ash", "Wood")
    for colour, wood in (("Red", "Oak"), ("Blue", "Oak"), ("Red", "Pine"), ("Red", "Ash"), ("Blue", "Pine")):
        parts = f"ObjectSomeValuesFrom(:painted :{colour}) ObjectSomeValuesFrom(:of :{wood})"
        body += term(colour + wood, f"{colour} {wood} box".lower(), "Box")
        if (colour, wood) == ("Blue", "Pine"):
            body += "SubClassOf(:BluePine ObjectSomeValuesFrom(:painted :Blue)) SubClassOf(:BluePine ObjectSomeValuesFrom(:of :Pine))"
        else:
            body += f"EquivalentClasses(:{colour}{wood} ObjectIntersectionOf(:Box {parts}))"
    (row,) = ask(small(body), kinds=["definition"], top=1)
    assert row.text == "'blue pine box' EquivalentTo box and (of some pine) and (painted some blue)"


def test_the_reader_is_asked_in_sentences():
    stein, lid = Wording("beer_stein", "A mug for beer. It has a lid."), Wording("lid", "A cover.")
    premise = "This is a beer stein. A mug for beer."
    assert question(stein, None, lid) == (premise, "This is a lid. A cover.")
    assert question(stein, "has_part", lid) == (premise, "It has part lid.")
    assert question(stein, "part of", lid) == (premise, "It is part of lid.")


def constant_model(folder, logits):
    """A real model of the smallest size, whose outputs are these whatever it reads."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"])}
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    config = transformers.BertConfig(vocab_size=5, id2label=dict(enumerate(logits)), **sizes)
    model = transformers.BertForSequenceClassification(config)
    with torch.no_grad():
        model.classifier.weight.zero_()
        model.classifier.bias.copy_(torch.tensor(list(logits.values())))
    model.save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


def test_the_readers_verdict_moves_the_score_and_is_kept(vessels, tmp_path, monkeypatch):
    def judged(text=True):
        return ask(Suggester(vessels.ontology, vessels.model, text=text), query="stein SubClassOf mug")[0]

    unread = judged()
    monkeypatch.setenv("OWLEMBED_CACHE", str(tmp_path / "cache"))
    folder = constant_model(tmp_path / "doubter", {"NEUTRAL": 0.0, "CONTRADICTION": 8.0, "ENTAILMENT": 0.0})
    monkeypatch.setenv("OWLEMBED_ENTAILMENT", folder)
    doubted = judged()
    assert doubted.score < unread.score
    assert "finds the wording at odds" in doubted.evidence
    assert judged(text=False) == unread
    monkeypatch.setattr("owlembed.text.models.ModelFiles.load", lambda *_: pytest.fail("loaded again"))
    assert judged() == doubted


def test_a_model_with_other_labels_is_refused(tmp_path):
    reader = find_entailment(constant_model(tmp_path / "moods", {"happy": 0.0, "sad": 0.0}))
    with pytest.raises(ModelError, match="is no entailment model"):
        reader.verdicts([("a", "b")])


def test_definitions_do_not_crowd_out_the_other_rows(orchard, model):
    kinds = [row.kind for row in owlembed.suggest(orchard, model, top=12)]
    assert (len(kinds), kinds.count("definition")) == (12, 3)


def test_a_row_offers_another_role_or_a_related_target_in_its_place(orchard, model):
    found = owlembed.suggest(orchard, model, kinds=["subclass", "relation"])
    offered = [(row, other) for row in found for other in row.alternatives]
    assert offered
    for row, other in offered:
        assert other.axiom[1] == row.axiom[1]
        assert other not in [listed.change for listed in found]
        assert orchard.check(other.axiom) == "new"
