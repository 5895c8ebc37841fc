"""Takes the forgotten names out of the annotations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from urllib.parse import unquote

from owlembed.logic.terms import Compound, Term, names_in
from owlembed.owl.document import ANNOTATION, ASSERTION, OBO, Notes
from owlembed.owl.names import Names, short_name
from owlembed.owl.rewrite import Contents

_WORD = re.compile(r"[^\W_]+")
_OPAQUE = re.compile(r".*\d\d")


def _spellings(iri: str, names: Names) -> set[str]:
    """Its IRI, its CURIE and, if that is an identifier such as X_0002 and no word, its IRI's last part."""
    found = {unquote(iri), names.curie(iri) or iri}
    name = short_name(iri)
    if _OPAQUE.match(name) and not name.isdecimal():
        found |= {name, name.replace("_", ":", 1)}
    elif iri.startswith(OBO) and "#" not in iri:
        found.add(name)
    return found


def _holds(text: str, spelling: str) -> bool:
    """Whether the text has this spelling, and not merely a longer name that begins or ends with it."""
    continued = r"[^\W_]" if spelling[-1].isdigit() else r"\w|[/#-]\w"
    return bool(re.search(rf"(?<![^\W_]){re.escape(spelling)}(?!{continued})", text))


class Scrubber:
    def __init__(self, forgotten: Set[str], kept: Set[str], names: Names) -> None:
        self._forgotten, self._kept = forgotten, kept
        self._spellings: dict[str, set[str]] = defaultdict(set)
        """The ways to write each forgotten name, by their last word, which is how a text is searched."""
        for iri in forgotten:
            for spelling in _spellings(iri, names):
                if words := _WORD.findall(spelling):
                    self._spellings[words[-1]].add(spelling)
        self.removed: list[Compound] = []
        """The annotations of what is kept that had a forgotten identifier as, or in, their value."""

    def _refers(self, value: Term) -> bool:
        if value in self._forgotten:
            return True
        if isinstance(value, str) and value in self._kept:
            return False
        text = unquote(value if isinstance(value, str) else value[1])
        words = self._spellings.keys() & _WORD.findall(text)
        return any(_holds(text, spelling) for word in words for spelling in self._spellings[word])

    def _notes(self, notes: Iterable[Compound]) -> Notes:
        kept = []
        for note in notes:
            if note[-2] in self._forgotten or self._refers(note[-1]):
                self.removed.append(note)
            else:
                kept.append((ANNOTATION, *self._notes(note[1:-2]), *note[-2:]))
        return kept

    def scrub(self, contents: Contents) -> None:
        statements: list[tuple[Compound, Notes]] = []
        for statement, notes in contents.statements:
            if statement[0] == ANNOTATION:
                statements += [(note, ()) for note in self._notes([statement])]
            elif statement[0] != ASSERTION:
                if self._forgotten.isdisjoint(names_in(statement)):
                    statements.append((statement, self._notes(notes)))
            elif statement[2] in self._forgotten:
                pass
            elif statement[1] in self._forgotten or self._refers(statement[3]):
                self.removed.append(statement)
            else:
                statements.append((statement, self._notes(notes)))
        contents.statements = statements
        contents.entities = {kind: iris - self._forgotten for kind, iris in contents.entities.items()}
        contents.prefixes = {p: iri for p, iri in contents.prefixes.items() if iri not in self._forgotten}
