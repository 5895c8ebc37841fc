"""Takes the forgotten names out of the annotations."""

import re
from collections.abc import Iterable, Set

from owlembed.logic.terms import LITERAL, Compound, Term, names_in
from owlembed.owl.document import ANNOTATION, ASSERTION, Notes
from owlembed.owl.names import Names
from owlembed.owl.rewrite import Contents

_IDENTIFIER = re.compile(r"(?<![\w-])[\w-]+:[^\s<>\"'()\[\]{},;|]*[\w/#]")


class Scrubber:
    def __init__(self, forgotten: Set[str], names: Names) -> None:
        self._forgotten = forgotten
        self._spellings = {*forgotten, *filter(None, map(names.curie, forgotten))}
        self.removed: list[Compound] = []
        """The annotations of what is kept that had a forgotten IRI or CURIE as, or in, their value."""

    def _refers(self, value: Term) -> bool:
        if value[0] != LITERAL:
            return value in self._forgotten
        return ":" in value[1] and not self._spellings.isdisjoint(_IDENTIFIER.findall(value[1]))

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
