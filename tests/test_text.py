"""The language helpers, the store of results, and a real sentence encoder."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlembed.placement.placer import Placer
from owlembed.placement.requests import TermRequest
from owlembed.support.errors import ModelError
from owlembed.text.encoder import find_encoder
from owlembed.text.language import denied, negated, opening, quote, spaced, stems
from owlembed.text.mentions import NameIndex, Scope, heads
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


def test_the_genus_is_the_longest_name_that_ends_the_opening():
    names = ["fruit", "stone fruit", "stone", "fruit tree"]
    index = NameIndex((term, Scope.LABEL, stems(name)) for term, name in enumerate(names))
    text = "A small stone fruit of fruit trees."
    mentions = index.find(stems(text))
    assert [(names[m.term], m.whole) for m in mentions] == [
        ("stone fruit", True),
        ("stone", False),
        ("fruit", False),
        ("fruit tree", True),
        ("fruit", False),
    ]
    assert [names[m.term] for m in heads(mentions, opening(text, stems(text), set()))] == ["stone fruit"]


words = st.lists(st.sampled_from(["x", "y", "z"]), min_size=1, max_size=3).map(tuple)


@given(st.lists(words, max_size=6), st.lists(st.sampled_from(["x", "y", "z"]), max_size=8).map(tuple))
def test_every_occurrence_of_every_name_is_found(names, text):
    index = NameIndex((term, Scope.LABEL, name) for term, name in enumerate(names))
    expected = {
        (term, start)
        for term, name in enumerate(names)
        for start in range(len(text))
        if text[start : start + len(name)] == name
    }
    assert {(mention.term, mention.start) for mention in index.find(text)} == expected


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
