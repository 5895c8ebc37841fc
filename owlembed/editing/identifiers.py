"""Identifiers for new terms: from a curator's range, or else in the ontology's own style."""

import glob
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from owlembed.editing.blocks import CannotWriteError, commonest
from owlembed.logic.terms import XSD
from owlembed.ontology.loading import load
from owlembed.ontology.ontology import Ontology
from owlembed.ontology.own_terms import namespace_of
from owlembed.owl.document import ANNOTATION, OBO, OIO
from owlembed.owl.vocabulary import CONSIDER, SUCCESSORS
from owlembed.support.errors import UsageError

_DIGITS, _ALLOCATED_TO, _PREFIX = OBO + "IAO_0000596", OBO + "IAO_0000597", OBO + "IAO_0000599"
_NUMBERED = re.compile(r"(.*?)(\d+)", re.ASCII)
_WORD = re.compile(r"[^\W_]+")


class Series(NamedTuple):
    """Identifiers that are a prefix and a number."""

    prefix: str
    digits: int
    numbers: range

    def iri(self, number: int) -> str:
        return f"{self.prefix}{number:0{self.digits}}"


class IdRange(NamedTuple):
    owner: str
    series: Series


def _ranges_files(ontology_file: Path) -> list[Path]:
    """Beside the ontology, its namesake first; then its namesake one folder up, for a module."""
    folder, name = ontology_file.resolve().parent, re.split(r"[-_.]", ontology_file.name)[0]
    beside = sorted(folder.glob("[!.]*idranges.o[wm][ln]"), key=lambda p: (not p.name.startswith(name), p))
    return [*beside, *sorted(folder.parent.glob(f"{glob.escape(name)}-idranges.o[wm][ln]"))]


def read_ranges(path: Path) -> list[IdRange]:
    (document,) = load(path, ignore_imports=True, whole=True).documents
    policy = {s[-2]: s[-1] for s, _ in document.statements if s[0] == ANNOTATION}
    prefix, digits = policy.get(_PREFIX), policy.get(_DIGITS)
    if prefix is None or digits is None or not digits[1].isdecimal():
        raise UsageError(f"{path} does not say which prefix and how many digits its identifiers have")
    owners = {subject: value[1] for subject, value in document.annotations.get(_ALLOCATED_TO, ())}
    ranges = []
    for axiom in sorted(document.axioms, key=repr):
        match axiom:
            case "DatatypeDefinition", name, ("DatatypeRestriction", _, *facets) if name in owners:
                pairs = zip(facets[::2], facets[1::2], strict=True)
                bounds = {facet.removeprefix(XSD): int(value[1]) for facet, value in pairs}
                first = bounds.get("minInclusive", bounds.get("minExclusive", 0) + 1)
                stop = bounds.get("maxExclusive", bounds.get("maxInclusive", 10 ** int(digits[1]) - 1) + 1)
                text = prefix if isinstance(prefix, str) else prefix[1]
                ranges.append(IdRange(owners[name], Series(text, int(digits[1]), range(first, stop))))
    return sorted(ranges, key=lambda found: found.series.numbers.start)


def _chosen(ranges: list[IdRange], name: str | None, path: Path) -> list[Series]:
    owners = list(dict.fromkeys(found.owner for found in ranges))
    listed = ", ".join(f'"{owner}"' for owner in owners)
    if name is None and len(owners) > 1:
        raise UsageError(f"{path.name} shares out the identifiers; pass --id-range with one of {listed}")
    chosen = [r.series for r in ranges if name is None or r.owner.casefold() == name.strip().casefold()]
    if not chosen and name is not None:
        raise UsageError(f'{path} has no range for "{name}"; choose from {listed}')
    return chosen


def _series_among(iris: Sequence[str]) -> list[Series]:
    """The numbered families among these terms, the largest first. None, if most have names."""
    numbered = [found for found in map(_NUMBERED.fullmatch, iris) if found]
    sizes = Counter(found[1] for found in numbered)
    families = [
        prefix for prefix, size in sizes.most_common() if size > 1 or prefix.endswith(("_", "/", "#"))
    ]
    if 2 * sum(sizes[prefix] for prefix in families) <= len(iris):
        return []
    series = []
    for prefix in families:
        numbers = [found[2] for found in numbered if found[1] == prefix]
        padded = Counter(len(number) for number in numbers if number.startswith("0"))
        if padded.total() > len(numbers) // 100:
            digits = padded.most_common(1)[0][0]
            series.append(Series(prefix, digits, range(1, 10**digits)))
        else:
            series.append(Series(prefix, 0, range(1, sys.maxsize)))
    return series


def _written_like(names: Sequence[str], label: str) -> str:
    """The label as the last part of an IRI, with the capitals and joints that most of these names have."""
    words = _WORD.findall(label.replace("'", "").replace("’", ""))
    if not words:
        raise CannotWriteError(f"no identifier can be made of the label {label!r}")

    def joint(name: str) -> str:
        return "_" if "_" in name else "-" if "-" in name else ""

    compound = [name for name in names if re.search(r"[a-z][A-Z]|[_-]", name)]
    between = commonest(map(joint, compound), "")
    is_capital = 2 * sum(name[:1].islower() for name in names) <= len(names)
    later_capitals = not between or 2 * sum(bool(re.search(r"[_-][A-Z]", n)) for n in compound) > len(
        compound
    )
    first = (words[0][0].upper() if is_capital else words[0][0].lower()) + words[0][1:]
    later = [word[0].upper() + word[1:] if later_capitals else word for word in words[1:]]
    return between.join([first, *later])


class Mint:
    def __init__(self, ontology: Ontology, id_range: str | None, reserved: Iterable[str] = ()) -> None:
        """Raises UsageError if there is no range of that name."""
        self._ontology, self._name, self._reserved = ontology, id_range, set(reserved)
        self._series: dict[str, list[Series]] = {}
        if id_range is not None:
            self._ranges  # noqa: B018 - a wrong name is refused even if no term needs it

    @cached_property
    def _ranges(self) -> list[Series]:
        own = self._ontology.own_classes
        for path in _ranges_files(self._ontology.path):
            ranges = read_ranges(path)
            if ranges and (not own or any(iri.startswith(ranges[0].series.prefix) for iri in own)):
                return _chosen(ranges, self._name, path)
        if self._name is not None:
            raise UsageError(
                f"--id-range needs a file NAME-idranges.owl for the terms of {self._ontology.path}, beside it"
            )
        return []

    @cached_property
    def _used(self) -> set[str]:
        """Also the identifiers that are only left as an alternative id, or in a note on an obsolete term."""
        ontology = self._ontology
        used = self._reserved.union(*ontology.entities.values())
        for document in ontology.documents:
            for pairs in document.annotations.values():
                used.update(subject for subject, _ in pairs)
                used.update(value for _, value in pairs if isinstance(value, str))
        spaces = {namespace_of(iri) for iri in ontology.own_classes}
        for _, value in ontology.names.annotations(OIO + "hasAlternativeId", CONSIDER, *SUCCESSORS):
            if not isinstance(value, str):
                prefix, _, local = value[1].strip().partition(":")
                used |= {value[1].strip(), ontology.names.prefixes.get(prefix, "") + local}
                used |= {f"{space.removesuffix(prefix + '_')}{prefix}_{local}" for space in spaces}
        return used

    @cached_property
    def _numbers(self) -> dict[str, set[int]]:
        """The numbers that have been used after each prefix."""
        numbers = defaultdict(set)
        for found in filter(None, map(_NUMBERED.fullmatch, self._used)):
            numbers[found[1]].add(int(found[2]))
        return numbers

    @cached_property
    def _kin(self) -> dict[str, list[str]]:
        """The ontology's own classes by their namespace."""
        kin = defaultdict(list)
        for iri in sorted(self._ontology.own_classes):
            kin[namespace_of(iri)].append(iri)
        return dict(kin)

    def _free(self, series: Series, prefixes: Iterable[str]) -> Iterator[str]:
        """After the highest number in use, since a gap may be that of a deleted term. Gaps come last."""
        used = {n for prefix in prefixes for n in self._numbers[prefix] if n in series.numbers}
        start = max(used, default=series.numbers.start - 1) + 1
        numbers = chain(range(start, series.numbers.stop), range(series.numbers.start, start))
        return (series.iri(number) for number in numbers if number not in used)

    def _in_own_style(self, label: str, parents: Sequence[str]) -> Iterator[str]:
        own, iri = self._ontology.own_classes, self._ontology.documents[0].iri
        parents = [parent for parent in parents if parent in own]
        if not (own or iri):
            raise CannotWriteError("the ontology has neither an IRI nor a class to model an identifier on")
        largest = max(self._kin, key=lambda space: len(self._kin[space]), default=f"{iri}".rstrip("#") + "#")
        namespace = namespace_of(parents[0]) if parents else largest
        kin = self._kin.get(namespace, [])
        if namespace not in self._series:
            self._series[namespace] = _series_among(kin)
        if families := self._series[namespace]:
            like_parent = [series for series in families if parents and parents[0].startswith(series.prefix)]
            # Families in one namespace, such as data_ and topic_, may draw on one counter.
            return self._free((like_parent or families)[0], {series.prefix for series in families})
        name = namespace + _written_like([iri[len(namespace) :] for iri in kin], label)
        names = chain([name], (f"{name}_{number}" for number in count(2)))
        return (iri for iri in names if iri not in self._used)

    def identifier(self, label: str, parents: Sequence[str], given: Collection[str]) -> str:
        """One that the ontology has never used, and that is not among those `given` out already."""
        candidates: Iterable[str] = chain(*(self._free(series, [series.prefix]) for series in self._ranges))
        if not self._ranges:
            candidates = self._in_own_style(label, parents)
        if found := next((iri for iri in candidates if iri not in given), None):
            return found
        raise CannotWriteError("the range of identifiers is used up")
