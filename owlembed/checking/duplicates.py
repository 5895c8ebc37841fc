"""Pairs of live classes that seem to be one."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from owlembed.changes import Basis, Change, Reason
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import Hierarchy
from owlembed.checking.problems import Fault, Problem
from owlembed.checking.wording import Wordings
from owlembed.logic.terms import AND, EQUIVALENT, NOTHING, SUBCLASS, make
from owlembed.placement.catalogue import wordings as wordings_of
from owlembed.placement.corpus import Parsed
from owlembed.placement.placer import Placer
from owlembed.suggestions.results import Duplicate
from owlembed.support.progress import Progress
from owlembed.text.language import FUNCTION_WORDS, content_words, stems

_LEAST_SCORE = 0.6
_UNLIKE_LABELS, _LINKED = 0.92, 0.82
_SHORT_LABEL, _BETWEEN_REPORTS = 3, 400
_MARKS = re.compile(r"[+'′]|-(?!\w)")
_INVERTED, _OF = 0.98, (("of",), ("of", "the"))


def _keys(term: Parsed) -> set[Collection[str]]:
    """What two duplicates are likely to share: the words of a name, in any order, or the definition."""
    names = {frozenset(content_words(words)) for words in (term.label, *term.synonyms)}
    return {key for key in (*names, term.definition) if key}


def _sharing(wordings: Wordings, classes: Iterable[str]) -> list[str]:
    """Those of the classes that share a key with another class. Only they are worth comparing closely.

    A name counts if it is the label of at least one of the two: an audit makes nothing of a common synonym.
    """
    bearers, telling = Counter[Collection[str]](), set[Collection[str]]()
    for term in wordings.parsed.values():
        bearers.update(_keys(term))
        telling |= {frozenset(content_words(term.label)), term.definition}
    shared = {key for key in telling if bearers[key] > 1}
    return [cls for cls in classes if not shared.isdisjoint(_keys(wordings.parsed[cls]))]


def _inversions(wordings: Wordings, cls: str) -> Iterator[Duplicate]:
    """'cortex of root' and 'root cortex', whichever of the two is the class's own label."""
    label = tuple(word for word in wordings.parsed[cls].label if word != "the")
    if "of" in label:
        place = label.index("of")
        names = [label[place + 1 :] + label[:place]]
    else:
        names = [(*label[cut:], *link, *label[:cut]) for cut in range(1, len(label)) for link in _OF]
    for other in filter(None, map(wordings.named, names)):
        if other != cls and wordings.parsed[other].label in names:
            yield Duplicate(other, "", _INVERTED, "one label is the other turned round")


def _brought(edit: Edit, wordings: Wordings, pair: list[str]) -> bool:
    if not edit.new_classes.isdisjoint(pair):
        return True
    first, second = (_keys(Parsed.of(wording)) for wording in wordings_of(edit.before.ontology.names, pair))
    return bool((_keys(wordings.parsed[pair[0]]) & _keys(wordings.parsed[pair[1]])) - (first & second))


def _plain(name: str) -> str:
    return re.sub(r"(?<=\w)[-_](?=\w)", " ", name.casefold())


def _told_apart(first: str, second: str) -> bool:
    """Whether like labels differ where it matters: CD8+ and CD8-, or 'displaced to' and 'displaced'."""
    words, others = stems(first), stems(second)
    if content_words(words) ^ content_words(others) <= {"a", "+"} and _MARKS.findall(first) != _MARKS.findall(
        second
    ):
        return True
    reordered = words != others and sorted(words) == sorted(others) and len(words) > _SHORT_LABEL
    shorter, longer = sorted([words, others], key=len)
    return reordered or (longer[:-1] == shorter and longer[-1] in FUNCTION_WORDS)


def _different_in_kind(hierarchy: Hierarchy, first: str, second: str) -> bool:
    """Whether they are disjoint, or in separate trees. Many ontologies name a process after its product."""
    above, other = hierarchy.ancestors(first), hierarchy.ancestors(second)
    if len(above) > 1 and len(other) > 1 and above.isdisjoint(other):
        return True
    disjoint = hierarchy.reasoner.follows((SUBCLASS, make(AND, [first, second]), NOTHING))
    return disjoint and not hierarchy.are_siblings(first, second)


def _weight(wordings: Wordings, first: str, second: str, audit: bool) -> float:
    """What the likeness of two classes counts for."""
    one, other = wordings.written[first], wordings.written[second]
    if audit and _different_in_kind(wordings.hierarchy, first, second):
        return 0.0
    if _plain(one.label) == _plain(other.label):
        return 1.0
    if _told_apart(_plain(one.label), _plain(other.label)):
        return 0.0
    is_synonym = any(_plain(a.label) in map(_plain, b.synonyms) for a, b in ((one, other), (other, one)))
    definition = wordings.parsed[first].definition
    if is_synonym or (definition and definition == wordings.parsed[second].definition):
        return _LINKED if _linked(wordings, first, second) else _UNLIKE_LABELS
    same_words = content_words(wordings.parsed[first].label) == content_words(wordings.parsed[second].label)
    if _linked(wordings, first, second) or (audit and not same_words):
        return 0.0
    return _UNLIKE_LABELS


def _linked(wordings: Wordings, first: str, second: str) -> bool:
    between = wordings.hierarchy.roles_between
    return bool(between(first, second) or between(second, first))


def duplicates(
    placer: Placer, wordings: Wordings, classes: list[str], edit: Edit | None, progress: Progress
) -> Iterator[Problem]:
    hierarchy, seen = wordings.hierarchy, set[frozenset[str]]()
    render, own = hierarchy.ontology.render, hierarchy.ontology.own_classes
    if edit:
        suspects = [cls for cls in classes if cls in edit.new_classes or cls in edit.reworded]
    else:
        suspects = _sharing(wordings, classes)
    alike: dict[str, list[Duplicate]] = {}
    for start in range(0, len(suspects), _BETWEEN_REPORTS):
        progress.step("Looking for duplicates", start, len(suspects))
        alike |= placer.duplicates(suspects[start : start + _BETWEEN_REPORTS])
    found = [(cls, duplicate) for cls, others in alike.items() for duplicate in others]
    found += [(cls, duplicate) for cls in suspects for duplicate in _inversions(wordings, cls)]
    for cls, duplicate in sorted(found, key=lambda each: -each[1].score):
        other, pair = duplicate.iri, [cls, duplicate.iri]
        if other not in wordings.parsed or frozenset(pair) in seen or other in hierarchy.equivalents(cls):
            continue
        # A namesake from another ontology that has stood for long is nearly always another thing.
        relevant = _brought(edit, wordings, pair) if edit else other in own
        score = duplicate.score * _weight(wordings, cls, other, audit=not edit)
        if relevant and score >= _LEAST_SCORE:
            seen.add(frozenset(pair))
            text = f"{render(cls)} may be the same as {render(other)}"
            reasons = (Reason(Basis.NAME, duplicate.evidence.replace("this term's", "the other's")),)
            yield Problem(
                Fault.DUPLICATE, (cls, other), None, text, reasons, Change.flag(make(EQUIVALENT, pair)), score
            )
