"""What terms are called: labels, synonyms and obsolescence, and the way from a name to an IRI."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property

from owlembed.logic.terms import BOTTOM_ROLE, NOTHING, SUBCLASS, THING, TOP_ROLE, Compound, Term
from owlembed.owl.document import (
    DEFINITION,
    DEPRECATED,
    LABEL,
    OBO,
    OIO,
    REPLACED_BY,
    STANDARD_PREFIXES,
    Document,
    Entities,
)
from owlembed.owl.functional import expand
from owlembed.owl.manchester import KEYWORDS

SKOS = "http://www.w3.org/2004/02/skos/core#"
_LABELS = (LABEL, SKOS + "prefLabel")
_SYNONYMS = (OIO + "hasExactSynonym", SKOS + "altLabel", OBO + "IAO_0000118")
_OBSOLESCENCE_REASON = OBO + "IAO_0000231"
_OBO_TERM = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_([A-Za-z0-9.-]+)")
_BARE = re.compile(r"[^\W\d][\w.-]*(:[\w.-]+)?")
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_NOUNS = {"C": "class", "P": "property", "I": "individual"}


def one_line(text: str) -> str:
    return _SPACE.sub(" ", text).strip()


def short_name(iri: str) -> str:
    tail = iri.rstrip("#/")
    return tail[max(map(tail.rfind, "#/" if "/" in tail or "#" in tail else ":")) + 1 :]


def quoted(name: str) -> str:
    if _BARE.fullmatch(name) and name.lower() not in KEYWORDS and name not in ("true", "false"):
        return name
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _language_order(value: Term) -> tuple[int, Term]:
    return (
        0 if value[2] == "@en" else 1 if value[2][:1] != "@" else 2 if value[2][:3] == "@en" else 3
    ), value


class Names:
    def __init__(self, documents: list[Document], entities: Entities, axioms: Iterable[Compound]) -> None:
        self._documents, self._axioms = documents, axioms
        self._entities = {
            "C": entities["C"] | {THING, NOTHING},
            "P": entities["P"] | entities["D"] | {TOP_ROLE, BOTTOM_ROLE},
            "I": entities["I"],
        }
        self.data_properties = entities["D"] - entities["P"]
        self.prefixes = dict(STANDARD_PREFIXES)
        for document in reversed(documents):
            self.prefixes.update(document.prefixes)

    def over(self, documents: list[Document]) -> "Names":
        """A copy that reads these documents, and has at hand only what every query needs."""
        other = copy(self)
        vars(other).update(
            _documents=documents, labels=self.labels, obsolete=self.obsolete, _index=self._index
        )
        for name in ("synonyms", "definitions"):
            vars(other).pop(name, None)
        return other

    def annotations(self, *properties: str) -> Iterator[tuple[str, Term]]:
        for prop in properties:
            for document in self._documents:
                yield from document.annotations.get(prop, ())

    def _texts(self, *properties: str) -> dict[str, list[str]]:
        """Each term's values: by property, then English first."""
        texts: dict[str, list[str]] = defaultdict(list)
        for prop in properties:
            values = [(s, value) for s, value in self.annotations(prop) if not isinstance(value, str)]
            for subject, value in sorted(values, key=lambda pair: _language_order(pair[1])):
                if (text := one_line(value[1])) and text not in texts[subject]:
                    texts[subject].append(text)
        return {subject: found for subject, found in texts.items() if found}

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        return self._texts(*_LABELS)

    @cached_property
    def synonyms(self) -> dict[str, list[str]]:
        """Exact synonyms."""
        return self._texts(*_SYNONYMS)

    @cached_property
    def definitions(self) -> dict[str, list[str]]:
        return self._texts(DEFINITION, SKOS + "definition")

    def label(self, iri: str) -> str:
        """The preferred label, or else the IRI's last part."""
        return self.labels[iri][0] if iri in self.labels else short_name(iri)

    @cached_property
    def obsolete(self) -> set[str]:
        found = {s for s, value in self.annotations(DEPRECATED) if value[1].strip().lower() in ("true", "1")}
        found |= {subject for subject, _ in self.annotations(REPLACED_BY, _OBSOLESCENCE_REASON)}
        found |= {iri for iri, labels in self.labels.items() if re.match(r"(?i:obsolete)[ _:]", labels[0])}
        bins = {iri for iri in self._entities["C"] if iri.endswith(("#ObsoleteClass", "/ObsoleteClass"))}
        while bins:
            found |= bins
            bins = {a[1] for a in self._axioms if a[0] == SUBCLASS and a[2] in bins and isinstance(a[1], str)}
            bins -= found
        return found

    def replacements(self, iri: str) -> list[str]:
        """What to use in place of an obsolete term."""
        values = [value for s, value in self.annotations(REPLACED_BY, OIO + "consider") if s == iri]
        return [self.show(value) if isinstance(value, str) else one_line(value[1]) for value in values]

    def curie(self, iri: str) -> str | None:
        if obo := _OBO_TERM.fullmatch(iri):
            return f"{obo[1]}:{obo[2]}"
        known = [(len(space), p) for p, space in self.prefixes.items() if p and iri.startswith(space)]
        return f"{max(known)[1]}:{iri[max(known)[0] :]}" if known else None

    @cached_property
    def _index(self) -> dict[str, list[tuple[str, str]]]:
        """Lower-cased name -> [(name, IRI)]"""
        index = defaultdict(list)
        for iri in set().union(*self._entities.values()):
            for name in (*self.labels.get(iri, ()), short_name(iri)):
                index[name.lower()].append((name, iri))
        for iri, value in self.annotations(OIO + "shorthand"):
            index[value[1].lower()].append((value[1], iri))
        return dict(index)

    def matches(self, name: str, kind: str) -> list[str]:
        """The terms that a label, short name, CURIE or IRI can mean. Exact and live ones win."""
        entities = self._entities[kind]
        found = [pair for pair in self._index.get(name.lower(), ()) if pair[1] in entities]
        iris = {iri for known, iri in found if known == name} or {iri for _, iri in found}
        if not iris:
            prefix, _, local = name.partition(":")
            spellings = {name, f"{OBO}{prefix}_{local}", self.prefixes.get(prefix, "?") + local}
            iris = spellings & entities
        return sorted(iris - self.obsolete or iris)

    def resolve(self, token: str, kind: str) -> str:
        """The IRI of a Manchester name. Raises ValueError if there is not exactly one."""
        if kind not in self._entities:
            return expand(token if ":" in token else "xsd:" + token, self.prefixes)
        if token[0] == "<" and token[-1] == ">":
            name = token[1:-1]
            found = [name] if name in self._entities[kind] else []
        else:
            in_quotes = len(token) > 1 and token[0] == token[-1] == "'"
            name = one_line(re.sub(r"\\(.)", r"\1", token[1:-1]) if in_quotes else token)
            found = self.matches(name, kind) or self.matches(name.replace("_", " "), kind)
        if len(found) > 1:
            choices = ", ".join(self.show(iri, kind) for iri in found[:10])
            raise ValueError(f"{quoted(name)} is ambiguous; use one of {choices}")
        if not found:
            raise ValueError(f"unknown {_NOUNS[kind]} {quoted(name)}{self._hint(name, kind)}")
        return found[0]

    def _hint(self, name: str, kind: str) -> str:
        for other, noun in _NOUNS.items():
            if self.matches(name, other):
                return f"; that is the name of {'an' if other == 'I' else 'a'} {noun}"
        name, entities = name.lower(), self._entities[kind] - self.obsolete
        iris = sorted(iri for iri, texts in self.synonyms.items() if name in map(str.lower, texts))
        known = [key for key, pairs in self._index.items() if any(iri in entities for _, iri in pairs)]
        close = difflib.get_close_matches(name, known, cutoff=0.75)
        close += sorted((key for key in known if name in key), key=lambda key: (len(key), key))[:3]
        iris += [iri for key in close for _, iri in sorted(self._index[key])]
        shown = list(dict.fromkeys(self.show(iri, kind) for iri in iris if iri in entities))[:3]
        return f"; did you mean {' or '.join(shown)}?" if shown else "; use a label, a CURIE or an <IRI>"

    def show(self, iri: str, kind: str = "C") -> str:
        """The most readable name that resolves back to `iri`."""
        curie = self.curie(iri)
        if kind not in self._entities or iri in (THING, NOTHING):
            return curie or f"<{iri}>"
        for name in (
            self.labels.get(iri, [""])[0],
            curie if _OBO_TERM.match(iri) else "",
            short_name(iri),
            curie,
        ):
            if name and self.matches(name, kind) == [iri]:
                return quoted(name)
        return f"<{iri}>"
