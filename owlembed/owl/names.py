"""What terms are called, which are obsolete, and the way between a name and an IRI."""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from owlembed.logic.terms import BOTTOM_ROLE, NOTHING, THING, TOP_ROLE, Compound, Term
from owlembed.owl.document import OBO, OIO, STANDARD_PREFIXES, Document, Entities
from owlembed.owl.functional import expand
from owlembed.owl.manchester import KEYWORDS
from owlembed.owl.retirement import in_obsolete_bins, marked_obsolete, successor_links
from owlembed.owl.texts import Texts
from owlembed.owl.texts import one_line as one_line
from owlembed.owl.vocabulary import CONSIDER
from owlembed.owl.vocabulary import short_name as short_name
from owlembed.support.process import paused_gc

_OBO_TERM = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_([A-Za-z0-9.-]+)")
_BARE = re.compile(r"[^\W\d][\w.-]*(:[\w.-]+)?")
_LABEL_WITH_IDENTIFIER = re.compile(r"(.+) \((\S+)\)")
_NOUNS = {"C": "class", "P": "property", "I": "individual"}


def quoted(name: str) -> str:
    if _BARE.fullmatch(name) and name.lower() not in KEYWORDS and name not in ("true", "false"):
        return name
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


class Names(Texts):
    def __init__(
        self,
        documents: list[Document],
        entities: Entities,
        axioms: Collection[Compound],
        language: str | None = None,
    ) -> None:
        super().__init__(documents, language)
        self._declared, self._axioms = entities, axioms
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
        other = Names(documents, self._declared, self._axioms, self.language)
        other.all_labels, other.labels = self.all_labels, self.labels
        other.obsolete = self.obsolete
        return other

    @cached_property
    def _successors(self) -> dict[str, list[Term]]:
        properties = self._entities["P"]
        found = defaultdict(list)
        for old, new in successor_links(self, self._entities["C"] | properties, properties, self._axioms):
            found[old].append(new)
        return dict(found)

    @cached_property
    def _alternatives(self) -> dict[str, list[Term]]:
        found = defaultdict(list)
        for old, new in self.annotations(CONSIDER):
            found[old].append(new)
        return dict(found)

    @cached_property
    def obsolete(self) -> set[str]:
        classes = self._entities["C"]
        marked = marked_obsolete(self, classes | self._entities["P"])
        return marked | self._successors.keys() | in_obsolete_bins(classes, self._axioms)

    def _iris(self, values: Iterable[Term]) -> list[str]:
        """OWL files made from OBO often give a term as a literal, such as "GO:0000001"."""
        iris = []
        for value in values:
            if isinstance(value, str):
                iris.append(value)
            elif known := self.matches(text := value[1].strip(), "C") or self.matches(text, "P"):
                iris += known
            elif re.fullmatch(r"https?://\S+", text):
                iris.append(text)
            elif _OBO_TERM.fullmatch(iri := OBO + text.replace(":", "_")):
                iris.append(iri)
        return sorted(set(iris))

    def replaced_by(self, iri: str) -> list[str]:
        """The IRIs that take an obsolete term's place, at the end of any chain of replacements."""
        found, reached = [], [iri]
        for term in reached:
            successors = self._iris(self._successors.get(term, ()))
            reached += [successor for successor in successors if successor not in reached]
            if not successors and term != iri:
                found.append(term)
        return found

    def consider(self, iri: str) -> list[str]:
        """The IRIs that may serve in place of an obsolete term, where a curator must choose."""
        return self._iris(self._alternatives.get(iri, ()))

    def replacements(self, iri: str) -> list[str]:
        """`replaced_by` and `consider`, as they are shown."""
        iris = dict.fromkeys(self.replaced_by(iri) + self.consider(iri))
        return [self.show(other, "P" if other in self._entities["P"] else "C") for other in iris]

    def curie(self, iri: str) -> str | None:
        if obo := _OBO_TERM.fullmatch(iri):
            return f"{obo[1]}:{obo[2]}"
        known = [(len(space), p) for p, space in self.prefixes.items() if p and iri.startswith(space)]
        return f"{max(known)[1]}:{iri[max(known)[0] :]}" if known else None

    @cached_property
    def _index(self) -> dict[str, list[tuple[str, str]]]:
        """Lower-cased name -> [(name, IRI)]"""
        index = defaultdict(list)
        with paused_gc():
            for iri in set().union(*self._entities.values()):
                for name in (*self.all_labels.get(iri, ()), short_name(iri)):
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
        if not iris and (parts := _LABEL_WITH_IDENTIFIER.fullmatch(name)):
            iris = set(self.matches(parts[2], kind)) & {
                iri for _, iri in self._index.get(parts[1].lower(), ())
            }
        return sorted(iris - self.obsolete or iris)

    def resolve(self, token: str, kind: str) -> str:
        """The IRI of a Manchester name. Raises ValueError if there is not exactly one."""
        if kind not in self._entities:
            return expand(token if ":" in token else "xsd:" + token, self.prefixes)
        if token.startswith("<") and token.endswith(">"):
            name = token[1:-1]
            found = [name] if name in self._entities[kind] else []
        else:
            in_quotes = len(token) > 1 and token[0] == token[-1] == "'"
            name = one_line(re.sub(r"\\(.)", r"\1", token[1:-1]) if in_quotes else token)
            found = self.matches(name, kind) or self.matches(name.replace("_", " "), kind)
        if len(found) > 1:
            choices = ", ".join(self._identifier(iri, kind) or f"<{iri}>" for iri in found[:10])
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

    def _identifier(self, iri: str, kind: str) -> str | None:
        """The shortest name, labels apart, that means `iri` alone."""
        curie = self.curie(iri)
        names = [curie, short_name(iri)] if _OBO_TERM.match(iri) else [short_name(iri), curie]
        return next((name for name in names if name and self.matches(name, kind) == [iri]), None)

    def show(self, iri: str, kind: str = "C") -> str:
        """The most readable name that resolves back to `iri`. A shared label gets an identifier after it."""
        if kind not in self._entities or iri in (THING, NOTHING):
            return self.curie(iri) or f"<{iri}>"
        label = self.labels[iri][0] if iri in self.labels else None
        if label and self.matches(label, kind) == [iri]:
            return quoted(label)
        identifier = self._identifier(iri, kind)
        if label and self.matches(both := f"{label} ({identifier or iri})", kind) == [iri]:
            return quoted(both)
        return quoted(identifier) if identifier else f"<{iri}>"
