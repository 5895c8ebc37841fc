"""Does it exist already? The classes that a request may duplicate, live or obsolete, with the evidence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from owlembed.embedding.words import Words
from owlembed.logic.normal import Ints
from owlembed.ontology.ontology import Ontology
from owlembed.owl.names import quoted
from owlembed.placement.answers import Answers
from owlembed.placement.catalogue import Wording, wordings
from owlembed.placement.comparison import NEW
from owlembed.placement.corpus import Corpus, Parsed
from owlembed.placement.phrases import Phrases, numbered
from owlembed.placement.precedents import Precedents
from owlembed.placement.sameness import closest_names
from owlembed.suggestions.results import Duplicate
from owlembed.text.language import content_words, roots, spaced, stems
from owlembed.text.mentions import Scope

_LIKELY, _LIKELY_BY_LABEL = 0.25, 0.55
"""From this chance on, a class is named as a duplicate. Without a definition, more are taken for one."""
SAME_NAME, SAME_LOOSE_NAME, SAME_DEFINITION = 0.99, 0.6, 0.9
_MOST, _FEWEST_DEFINING_WORDS, _MOST_SHARING = 3, 4, 3
_NOUNS = {Scope.LABEL: "label", Scope.EXACT: "synonym", Scope.LOOSE: "broad, narrow or related synonym"}
_NEARLY = 0.6
_ARTICLES = frozenset({"a", "an", "the"})
_OBSOLETE = re.compile(r"^obsolete[\s_.:]+", re.IGNORECASE)


def _names(wording: Wording) -> Iterator[tuple[Scope, str]]:
    yield Scope.LABEL, wording.label
    yield from ((Scope.EXACT, name) for name in wording.synonyms)
    yield from ((Scope.LOOSE, name) for name in wording.loose_synonyms)


def _name_key(name: str) -> str:
    """The same whatever the case, number, spaces and hyphens."""
    return "".join(stems(spaced(name)))


def _definition_keys(definitions: Phrases) -> Ints:
    return definitions.keeping(~definitions.where(_ARTICLES.__contains__)).hashes()


def _without_prefix(wording: Wording) -> Wording:
    label, definition = (_OBSOLETE.sub("", text) for text in (wording.label, wording.definition))
    return wording._replace(label=label, definition=definition)


class Register:
    """The names and definitions that are taken, by live and by obsolete classes."""

    def __init__(self, ontology: Ontology, precedents: Precedents) -> None:
        catalogue, names = precedents.catalogue, ontology.names
        others = sorted(iri for iri in ontology.entities["C"] - catalogue.ids.keys() if iri in names.labels)
        theirs = [
            _without_prefix(wording) if iri in names.obsolete else wording
            for iri, wording in zip(others, wordings(names, others), strict=True)
        ]
        self._iris, self._wordings = catalogue.iris + others, catalogue.wordings + theirs
        live, retired = precedents.reading.corpus, Corpus(list(map(Parsed.of, theirs)))
        self._name_keys, self._names = numbered(map("".join, live.name_words + retired.name_words))
        self._owners = np.concatenate([live.name_owners, retired.name_owners + live.size])
        self._definitions = np.concatenate([_definition_keys(each.definitions) for each in (live, retired)])

    def _bearers(self, name: str) -> list[tuple[str, Scope, str]]:
        """(IRI, scope, spelling) of each class that has the name."""
        key, bearers = _name_key(name), []
        if key and key in self._name_keys:
            for owner in np.unique(self._owners[self._names == self._name_keys[key]]).tolist():
                same = (
                    (scope, text) for scope, text in _names(self._wordings[owner]) if _name_key(text) == key
                )
                bearers += [(self._iris[owner], *first) for first in islice(same, 1)]
        return bearers

    def _defined_as(self, definition: Words) -> list[str]:
        """None for a definition that is too short to tell terms apart."""
        if len(content_words(definition)) < _FEWEST_DEFINING_WORDS:
            return []
        owners = np.flatnonzero(self._definitions == _definition_keys(Phrases.of([definition])))
        return [self._iris[owner] for owner in owners.tolist()]

    def matches(self, request: Wording, itself: str | None) -> Iterator[tuple[str, float, str]]:
        """(IRI, score, evidence)"""
        for our_scope, ours in _names(request._replace(loose_synonyms=())):
            bearers = self._bearers(ours)
            for iri, scope, theirs in bearers:
                # Among synonyms, an abbreviation or a name that many share says little.
                vague = ours.isupper() or len(bearers) > _MOST_SHARING
                if iri == itself or (our_scope != Scope.LABEL and (vague or scope == Scope.LOOSE)):
                    continue
                sure = scope != Scope.LOOSE and our_scope == Scope.LABEL
                what = "its label" if our_scope == Scope.LABEL else f"its synonym {quoted(ours)}"
                yield (
                    iri,
                    SAME_NAME if sure else SAME_LOOSE_NAME,
                    f"{what} matches this term's {_NOUNS[scope]} {quoted(theirs)}",
                )
        sharing = [iri for iri in self._defined_as(stems(request.definition)) if iri != itself]
        if len(sharing) < _MOST_SHARING:
            yield from ((iri, SAME_DEFINITION, "they have the same text definition") for iri in sharing)


def _resemblance(answers: Answers, request: int, cls: int) -> str:
    comparison, ranking = answers.comparison, answers.duplicates
    wording = comparison.catalogue.wordings[cls]
    pair = closest_names(comparison.reading.parsed[request], Parsed.of(wording))
    theirs = next((name for _, name in _names(wording) if stems(spaced(name)) == pair.theirs), wording.label)
    name, reasons = f"this term's {_NOUNS[pair.scope]} {quoted(theirs)}", []
    if ranking.feature("same words", request, cls):
        reasons.append(f"its name has the same words as {name}")
    elif ranking.feature("abbreviates", request, cls) > 0.7:
        reasons.append("one name abbreviates the other")
    elif pair.likeness > 0.3:
        reasons.append(f"its name is close to {name}")
    ours, theirs_defined = (
        roots(comparison.reading.parsed[request].definition),
        roots(stems(wording.definition)),
    )
    if len(ours & theirs_defined) > _NEARLY * len(ours | theirs_defined):
        reasons.append("their text definitions are nearly the same")
    return "; ".join(reasons) or "they are worded alike"


def find_duplicates(
    ontology: Ontology, register: Register, answers: Answers, request: int, wording: Wording
) -> list[Duplicate]:
    catalogue, itself = answers.comparison.catalogue, answers.comparison.selves[request]
    names, found = ontology.names, defaultdict[str, list[tuple[float, str]]](list)
    for iri, score, evidence in register.matches(wording, catalogue.iris[itself] if itself != NEW else None):
        found[iri].append((score, evidence))
    chances = {catalogue.iris[cls]: chance for cls, chance in answers.duplicates.of(request)}
    least = _LIKELY if wording.definition else _LIKELY_BY_LABEL
    for iri, chance in chances.items():
        if chance >= least and iri not in found:
            found[iri].append((chance, _resemblance(answers, request, catalogue.ids[iri])))
    duplicates = []
    for iri, reasons in found.items():
        texts = list(dict.fromkeys(text for _, text in sorted(reasons, reverse=True)))[:2]
        if iri in names.obsolete:
            texts.append(_obsolescence(ontology, iri))
        score = max(max(reasons)[0], chances.get(iri, 0))
        duplicates.append(Duplicate(iri, names.show(iri), round(score, 3), "; ".join(texts)))
    duplicates.sort(key=lambda d: (-d.score, d.iri in names.obsolete, -chances.get(d.iri, 0), d.iri))
    return duplicates[:_MOST] + [d for d in duplicates[_MOST:] if d.score >= SAME_NAME]


def _obsolescence(ontology: Ontology, iri: str) -> str:
    names = ontology.names
    if replacements := names.replaced_by(iri):
        return f"it is obsolete, and replaced by {' and '.join(map(names.show, replacements))}"
    if alternatives := names.consider(iri):
        return f"it is obsolete; consider {' or '.join(map(names.show, alternatives))}"
    return "it is obsolete, with no replacement"
