"""What the wording of two terms says against an axiom between them. The rules know English only."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from owlembed.embedding.words import Words
from owlembed.placement.corpus import Parsed
from owlembed.placement.reader import Found
from owlembed.text.language import FUNCTION_WORDS, Phrase, denied, negated, noun_phrase
from owlembed.text.mentions import Mention

_EXCLUSIVE = (
    "left right",
    "anterior posterior",
    "dorsal ventral",
    "medial lateral",
    "proximal distal",
    "superior/upper inferior/lower",
    "inner/internal/interior outer/external/exterior",
    "rostral/cranial caudal",
    "afferent efferent",
    "upstream downstream",
    "north/northern south/southern",
    "east/eastern west/western",
    "male female",
    "acute chronic",
    "benign malignant",
    "mature immature",
    "organic inorganic",
    "direct indirect",
    "import export",
    "input output",
    "minimum/minimal maximum/maximal",
    "increased/increase decreased/decrease",
    "high low",
    "light/pale dark",
    "positive negative",
    "first/primary second/secondary third/tertiary fourth fifth sixth seventh eighth ninth tenth",
    "human/homo/sapien mouse/mice/murine/mus rat/rattus rabbit zebrafish/danio drosophila xenopus",
    "vertebrate/vertebrata/mammal/mammalian/mammalia insect/arthropod/arthropoda nematode/nematoda "
    "fungal/fungi/yeast bacterial/bacteria",
)
"""On each line, what one thing can be only one of. A slash joins words that mean the same."""
_CHOICES = {
    word: (line, choice)
    for line, text in enumerate(_EXCLUSIVE)
    for choice, words in enumerate(text.split())
    for word in words.split("/")
}
_PRIVATIVES = frozenset("counter counterfeit fake imitation mock pseudo quasi".split())
"""With one of these before it, a word no longer applies."""
_LEVELS = frozenset("positive negative high low".split())
_NUMBER = re.compile(r"\w*\d\w*|i{1,3}|iv|vi{0,3}|ix")
_ARTICLES = frozenset("a an the".split())
_LEAD_IN = 3


class Fault(StrEnum):
    DENIAL = "denial"
    """'non-striated muscle' is no 'striated muscle'."""
    ALTERNATIVE = "alternative"
    """'A pond or lake' need be no pond."""
    CONTRAST = "contrast"
    """Another side, number or taxon."""
    ATTACHMENT = "attachment"
    """The 'upper edge of a lip' is no 'edge of an upper lip'."""
    REVERSAL = "reversal"
    """The superclass is worded as a kind of the subject."""


class Objection(NamedTuple):
    fault: Fault
    text: str
    passage: Phrase | None = None
    """The deciding words of the subject's definition."""


class Worded(NamedTuple):
    """A class, its wording, and the classes that this names."""

    cls: int
    term: Parsed
    found: Found


def _beside_or(words: Words, mention: Mention) -> bool:
    before = [word for word in words[: mention.start] if word not in _ARTICLES]
    return before[-1:] == ["or"] or words[mention.end : mention.end + 1] == ("or",)


def _about_mentions(subject: Worded, target: Worded) -> Iterator[Objection]:
    """The subject's wording names the target, but only to deny it or as one of several."""
    label, definition = subject.term.label, subject.term.definition
    for place, words, found in (
        ("label", label, subject.found.in_label),
        ("definition", definition, subject.found.in_definition),
    ):
        mentions = [mention for mention in found if mention.term == target.cls]
        if not mentions:
            continue
        first = mentions[0]
        passage = Phrase(first.start, first.end) if place == "definition" else None
        if denied(words, first.start) and not denied(target.term.label, _LEAD_IN):
            yield Objection(Fault.DENIAL, f"its {place} denies it", passage)
        elif _beside_or(words, first) and "or" not in target.term.label:
            yield Objection(Fault.ALTERNATIVE, f"its {place} gives this only as one alternative", passage)


def _denials(subject: Parsed, target: Parsed) -> Iterator[Objection]:
    own, theirs = negated(subject.label) - FUNCTION_WORDS, negated(target.label) - FUNCTION_WORDS
    for word in sorted((own - theirs) & set(target.label) | (theirs - own) & set(subject.label)):
        yield Objection(Fault.DENIAL, f'one label denies "{word}", and the other has it')
    for word in sorted(set(target.label) - set(subject.label) - theirs - FUNCTION_WORDS):
        if word in negated(subject.definition):
            yield Objection(Fault.DENIAL, f'its definition denies "{word}"', _passage(subject, word))

    for privative, word in pairwise(subject.label):
        if privative in _PRIVATIVES and word in target.label and privative not in target.label:
            yield Objection(Fault.DENIAL, f'its label has "{privative}" before "{word}"')


def _passage(term: Parsed, word: str) -> Phrase | None:
    places = (place for place, own in enumerate(term.definition) if own.endswith(word))
    return next((Phrase(place, place + 1) for place in places), None)


def _levels(words: Words) -> dict[str, str]:
    """{'cd4': 'positive'} for 'CD4-positive T cell'."""
    return {marker: level for marker, level in pairwise(words) if level in _LEVELS}


def _contrasts(subject: Parsed, target: Parsed) -> Iterator[Objection]:
    own_levels = _levels(subject.definition) | _levels(subject.label)
    for marker, level in (_levels(target.definition) | _levels(target.label)).items():
        own = own_levels.get(marker, level)
        if _NUMBER.fullmatch(marker) and own != level and _CHOICES[own][0] == _CHOICES[level][0]:
            yield Objection(Fault.CONTRAST, f'it is "{marker} {own}", not "{marker} {level}"')

    for word in target.label:
        if word not in _CHOICES:
            continue
        line, choice = _CHOICES[word]
        # The label decides. Only where it is silent does the definition.
        for place, words in (("label", subject.label), ("definition", subject.definition)):
            chosen = {_CHOICES[own]: own for own in words if own in _CHOICES and _CHOICES[own][0] == line}
            if chosen and (line, choice) not in chosen:
                other = next(iter(chosen.values()))
                passage = _passage(subject, other) if place == "definition" else None
                yield Objection(Fault.CONTRAST, f'its {place} has "{other}", not "{word}"', passage)
            if chosen:
                break

    own_numbers, numbers = ({w for w in term.label if _NUMBER.fullmatch(w)} for term in (subject, target))
    if own_numbers - numbers and (others := numbers - own_numbers - set(subject.definition)):
        text = f'its label has "{min(own_numbers - numbers)}", not "{min(others)}"'
        yield Objection(Fault.CONTRAST, text)


def _attachments(subject: Parsed, target: Parsed) -> Iterator[Objection]:
    """Two labels with one head, which a side or a sign qualifies in only one of them."""
    own, theirs = (term.label[: noun_phrase(term.label).end] for term in (subject, target))
    if own[-1:] != theirs[-1:]:
        return
    for word in sorted(_CHOICES.keys() & set(subject.label) & set(target.label)):
        if (own[-2:-1] == (word,) and word not in theirs) or (theirs[-2:-1] == (word,) and word not in own):
            yield Objection(Fault.ATTACHMENT, f'"{word}" qualifies another word in each label')


def _after_connective(subject: Worded, target: Worded) -> Iterator[Objection]:
    """The 'rim of a cup' is no cup, unless its definition says so."""
    label, name = subject.term.label, target.term.label
    end = noun_phrase(label).end
    is_last = bool(name) and label[end + 1 :][-len(name) :] == name
    if is_last and name[-1] not in label[:end] and all(m.term != target.cls for m in subject.found.genus):
        yield Objection(Fault.ATTACHMENT, f'its label has this only after "{label[end]}"')


def _reversal(subject: Worded, target: Worded) -> Iterator[Objection]:
    if any(mention.term == subject.cls for mention in target.found.genus):
        yield Objection(Fault.REVERSAL, "the superclass is itself defined as a kind of this class")
    elif subject.term.label and set(subject.term.label) < set(target.term.label):
        yield Objection(Fault.REVERSAL, "the superclass's label is the narrower one")


def _alternative_in_label(subject: Parsed, target: Parsed) -> Iterator[Objection]:
    """'arable or wooded land' is no 'arable land', though that name is not in it whole."""
    if "or" in target.label:
        return
    start, end = noun_phrase(subject.label)
    for place in range(start + 1, end - 1):
        sides = subject.label[place - 1], subject.label[place + 1]
        if subject.label[place] == "or" and (sides[0] in target.label) != (sides[1] in target.label):
            yield Objection(Fault.ALTERNATIVE, "its label gives this only as one alternative")


def objections(subject: Worded, target: Worded, is_relation: bool) -> list[Objection]:
    """Against subject ⊑ target, or against a relation to the target. The first of each fault."""
    found = [
        *_about_mentions(subject, target),
        *_denials(subject.term, target.term),
        *_contrasts(subject.term, target.term),
        *_alternative_in_label(subject.term, target.term),
    ]
    if not is_relation:
        found += [
            *_attachments(subject.term, target.term),
            *_after_connective(subject, target),
            *_reversal(subject, target),
        ]
    return list({objection.fault: objection for objection in reversed(found)}.values())[::-1]
