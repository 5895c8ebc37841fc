"""Pairs of live classes that seem to be one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from owlembed.changes import Basis, Change, Reason
from owlembed.checking.edit import Edit
from owlembed.checking.problems import Fault, Problem
from owlembed.checking.wording import Wordings
from owlembed.embedding.words import Words
from owlembed.logic.terms import EQUIVALENT, make
from owlembed.placement.catalogue import wordings as wordings_of
from owlembed.placement.placer import Placer
from owlembed.placement.reader import Parsed
from owlembed.text.language import content_words

_LEAST_SCORE = 0.7


def _keys(term: Parsed) -> set[frozenset[str] | Words]:
    """What two duplicates are likely to share: the words of a name, in any order, or the definition."""
    names = {frozenset(content_words(words)) for words in (term.label, *term.synonyms)}
    return {key for key in (*names, term.definition) if key}


def _sharing(wordings: Wordings, classes: Iterable[str]) -> list[str]:
    """Those of the classes that share a key with another class. Only they are worth comparing closely."""
    bearers = defaultdict(list)
    for cls, term in wordings.parsed.items():
        for key in _keys(term):
            bearers[key].append(cls)
    return [cls for cls in classes if any(len(bearers[key]) > 1 for key in _keys(wordings.parsed[cls]))]


def _brought(edit: Edit, wordings: Wordings, pair: list[str]) -> bool:
    if not edit.new_classes.isdisjoint(pair):
        return True
    first, second = (_keys(Parsed.of(wording)) for wording in wordings_of(edit.before.ontology.names, pair))
    return bool((_keys(wordings.parsed[pair[0]]) & _keys(wordings.parsed[pair[1]])) - (first & second))


def duplicates(placer: Placer, wordings: Wordings, classes: list[str], edit: Edit | None) -> Iterator[Problem]:
    hierarchy, seen = wordings.hierarchy, set[frozenset[str]]()
    render = hierarchy.ontology.render
    if edit:
        suspects = [cls for cls in classes if cls in edit.new_classes or cls in edit.reworded]
    else:
        suspects = _sharing(wordings, classes)
    found = [(cls, duplicate) for cls, others in placer.duplicates(suspects).items() for duplicate in others]
    for cls, duplicate in sorted(found, key=lambda each: -each[1].score):
        pair = [cls, duplicate.iri]
        if duplicate.score < _LEAST_SCORE or duplicate.iri not in wordings.parsed or frozenset(pair) in seen:
            continue
        if duplicate.iri in hierarchy.equivalents(cls) or (edit and not _brought(edit, wordings, pair)):
            continue
        seen.add(frozenset(pair))
        text = f"{render(cls)} may be the same as {render(duplicate.iri)}"
        reasons = (Reason(Basis.NAME, duplicate.evidence),)
        yield Problem(Fault.DUPLICATE, tuple(pair), None, text, reasons, Change.flag(make(EQUIVALENT, pair)), duplicate.score)
