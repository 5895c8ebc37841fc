"""The language helpers, the store of results, and a real sentence encoder."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlembed.embedding.words import tokens
from owlembed.placement.catalogue import Wording
from owlembed.placement.corpus import Corpus, Parsed
from owlembed.placement.placer import Placer
from owlembed.placement.reader import Finds
from owlembed.placement.requests import TermRequest
from owlembed.placement.variants import Variants
from owlembed.ranking.sparse import row
from owlembed.support.errors import ModelError
from owlembed.text.encoder import find_encoder
from owlembed.text.language import (
    denied,
    denied_roots,
    letters,
    negated,
    noun_phrase,
    opening,
    quote,
    roots,
    spaced,
    stems,
)
from owlembed.text.models import ENCODER
from owlembed.text.store import Store
from tests.helpers import ORCHARD


@pytest.mark.parametrize(
    ("definition", "genus"),
    [
        ("A stone fruit that is purple.", "stone fruit"),
        ("A type of stone fruit with a bloom.", "stone fruit"),
        ("Any of various stone fruits, mostly purple.", "stone fruits"),
        ("The damson plum is a Stone Fruit (ORCH:0024) of the north.", "Stone Fruit"),
        ("A fruit that is a drupe.", "fruit"),
        ("", ""),
    ],
)
def test_the_opening_of_a_definition_names_its_genus(definition, genus):
    assert quote(definition, *opening(definition, stems(definition), {"damson", "plum"})) == genus


def test_names_are_read_as_prose():
    assert stems(spaced("DriedBerries")) == stems(spaced("dried_berry")) == ("dried", "berry")
    assert stems(spaced("tRNA")) == ("trna",)
    assert stems("CD4+ cells") != stems("CD4- cells")
    assert negated(stems("non-pigmented, gluten-free loaf")) == {"pigmented", "gluten"}
    words = stems("A fruit that lacks a stone")
    assert [denied(words, words.index(word)) for word in ("fruit", "stone")] == [False, True]


def finds(names, definitions):
    classes = Corpus([Parsed.of(Wording(name)) for name in names])
    requests = Corpus([Parsed.of(Wording("new", text)) for text in definitions])
    return Finds(classes.index(), requests, np.full(len(definitions), -1))


def test_the_genus_is_the_longest_name_that_ends_the_opening():
    names = ["fruit", "stone fruit", "stone", "fruit tree"]
    found = finds(names, ["A small stone fruit of fruit trees."])[0]
    assert [(names[m.term], m.whole) for m in found.in_definition] == [
        ("stone fruit", True),
        ("stone", False),
        ("fruit", False),
        ("fruit tree", True),
        ("fruit", False),
    ]
    assert [names[m.term] for m in found.genus] == ["stone fruit"]


words = st.lists(st.sampled_from(["x", "y", "z"]), min_size=1, max_size=3).map(tuple)


@given(st.lists(words, max_size=6), st.lists(st.lists(st.sampled_from("xyz"), max_size=8), max_size=3))
def test_every_occurrence_of_every_name_is_found(names, texts):
    found = finds(map(" ".join, names), list(map(" ".join, texts)))
    for number, text in enumerate(texts):
        expected = {
            (term, start)
            for term, name in enumerate(names)
            for start in range(len(text))
            if tuple(text[start : start + len(name)]) == name
        }
        assert {(mention.term, mention.start) for mention in found[number].in_definition} == expected


phrases = st.lists(st.sampled_from(["a", "of", "non", "stone", "unripened", "unripe", "b2"]), max_size=5)


@given(st.lists(st.tuples(phrases, phrases, st.lists(phrases, max_size=2)), max_size=4))
def test_the_bags_of_a_corpus_are_those_of_each_term_alone(texts):
    terms = [Parsed.of(Wording(" ".join(a), " ".join(b), tuple(map(" ".join, c)))) for a, b, c in texts]
    corpus = Corpus(terms)

    def sets(bags):
        names, table = bags.table
        return [{names[column] for column in row(table, term)} for term in range(len(terms))]

    assert sets(corpus.views["label"]) == [tokens(term.label) for term in terms]
    assert sets(corpus.views["letters"]) == [letters(term.label) for term in terms]
    assert sets(corpus.views["text"]) == [term.name_roots | roots(term.definition) for term in terms]
    assert sets(corpus.roots["opening"]) == [roots(term.genus_words) for term in terms]
    affirmed = [roots(term.label) - denied_roots(term.label) for term in terms]
    assert sets(corpus.label_roots - corpus.denied_roots()) == affirmed
    assert corpus.head_ends.tolist() == [noun_phrase(term.label).end for term in terms]


def test_variants_count_the_classes_whose_names_swap_words():
    wordings = [
        Wording("lung tumor", synonyms=("lung neoplasm", "neoplasm of the lung")),
        Wording("skin neoplasm", synonyms=("dermal tumor",)),
        Wording("lung"),
    ]
    variants = Variants(Corpus(list(map(Parsed.of, wordings))))
    assert variants.swaps({"neoplasm"}, {"tumor"}) == variants.swaps({"tumor"}, {"neoplasm"}) == 1
    assert [variants.pairings("tumor", others) for others in ({"neoplasm", "skin"}, {"lung"})] == [2, 0]
    assert [variants.looseness(word) for word in ("lung", "tumor")] == [0.5 / 2, 2.5 / 3]
    assert [column.tolist() for column in variants.abbreviated(["l", "sn"])] == [[1], [1]]


def test_only_new_texts_are_computed(tmp_path, monkeypatch):
    monkeypatch.setenv("OWLEMBED_CACHE", str(tmp_path / "cache"))
    asked = []

    def lengths(texts):
        asked.append(texts)
        return np.array([[len(text), 1] for text in texts], np.float32)

    assert Store("a").rows(["pear", "fig", "pear"], lengths, "").tolist() == [[4, 1], [3, 1], [4, 1]]
    assert Store("a").rows(["quince", "fig"], lengths, "").tolist() == [[6, 1], [3, 1]]
    Store("another model").rows(["fig"], lengths, "")
    (tmp_path / "cache/text-a.sqlite").write_bytes(b"damaged" * 100)
    assert Store("a").rows(["pear"], lengths, "").tolist() == [[4, 1]]
    assert asked == [["fig", "pear"], ["quince"], ["fig"], ["pear"]]


def test_an_encoder_that_was_named_must_be_there(cli, tmp_path):
    assert find_encoder() is None
    with pytest.raises(ModelError, match="owlembed download"):
        find_encoder(str(tmp_path))
    refused = cli("suggest", ORCHARD, "--new-term", "damson", "--encoder", "nobody/nothing")
    assert refused.code == 1
    assert "--no-text" in refused.err
    assert cli("download", "--json").json == {"models": []}


def test_a_downloaded_encoder_knows_what_no_word_tells(orchard, cli, monkeypatch):
    """The download runs apart, so that all else is shown to need no network."""
    pytest.importorskip("transformers")
    monkeypatch.setenv(ENCODER.variable, "")
    if not find_encoder():
        fetched = subprocess.run(
            [sys.executable, "-m", "owlembed", "download", "--json"], capture_output=True, text=True
        )
        if fetched.returncode and not os.environ.get("CI"):
            pytest.skip("the Hugging Face hub cannot be reached")
        assert json.loads(fetched.stdout)["models"][0]["name"] == ENCODER.default
    encoder = find_encoder()
    beverage, drink, root = encoder.encode(["beverage", "drink", "root"])
    assert beverage @ drink > beverage @ root + 0.3
    assert find_encoder(str(encoder.files.folder)).fingerprint == encoder.fingerprint

    placer = Placer(orchard, encoder)
    assert placer.search("beverage")[0].text == "drink"
    assert "drink" not in [match.text for match in Placer(orchard, text=False).search("beverage")]
    assert (
        placer.place([TermRequest.of("damson", "A stone fruit that is small.")])[0].text
        == "damson SubClassOf 'stone fruit'"
    )
    assert ENCODER.default not in cli("suggest", ORCHARD, "--new-term", "damson", "--no-text").err
