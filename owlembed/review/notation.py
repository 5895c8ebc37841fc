"""Changes in a curator's words: writing them, and reading a correction back."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from unicodedata import normalize

from owlembed.changes import Action, Change, NewTerm
from owlembed.logic.terms import (
    AXIOM_SHAPES,
    EQUIVALENT,
    SUBCLASS,
    VALUE,
    Compound,
    Term,
    literal,
    make,
    names_in,
)
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ASSERTION, LABEL, Document
from owlembed.owl.names import Names, one_line, quoted
from owlembed.owl.query import parse
from owlembed.owl.render import HOLE
from owlembed.review.new_terms import followed
from owlembed.support.errors import QueryError


def sides(axiom: Compound) -> tuple[Term, Term] | None:
    """What an axiom is about, and what it says of that. None if it does not split so."""
    match axiom:
        case "SubClassOf" | "EquivalentClasses" | "DisjointClasses", subject, said:
            return subject, said
        case "ClassAssertion", said, subject:
            return subject, said
        case "ObjectPropertyAssertion", role, subject, target:
            return subject, (VALUE, role, target)
    return None


def _with_sides(axiom: Compound, subject: Term, said: Term) -> Compound:
    if axiom[0] in (SUBCLASS, EQUIVALENT, "DisjointClasses"):
        return tuple(make(axiom[0], [subject, said]))
    if said[0] == VALUE:
        return ("ObjectPropertyAssertion", said[1], subject, said[2])
    return ("ClassAssertion", said, subject)


def _is_axiom(term: Term) -> bool:
    return not isinstance(term, str) and term[0] in AXIOM_SHAPES


@dataclass
class Notation:
    """The names of an ontology, and of the terms that it is still to get."""

    ontology: Ontology
    new_terms: dict[str, NewTerm] = field(default_factory=dict)
    real_iris: Mapping[str, str] = field(default_factory=dict)
    """Of those new terms that exist by now."""
    _extended: dict[frozenset[str], Names] = field(default_factory=dict)

    def label(self, iri: str) -> str:
        return self.new_terms[iri].label if iri in self.new_terms else self.ontology.names.label(iri)

    def text(self, item: Change | Term) -> str:
        """Manchester syntax with labels. A change other than an addition starts with its verb."""
        if isinstance(item, Change):
            self.new_terms |= {term.iri: term for term in item.new_terms}
            return self._change_text(followed(item, self.real_iris))
        text = self.ontology.render(item)
        for iri in self.new_terms.keys() & set(names_in(item)):
            text = text.replace(f"<{iri}>", quoted(self.label(iri)))
        return one_line(text)

    def _change_text(self, change: Change) -> str:
        if change.action == Action.CREATE:
            return f"new term {quoted(one_line(change.new_terms[0].label))}"
        if change.action == Action.REMOVE:
            return f"remove {self.text(change.axiom)}"
        if change.action == Action.FLAG:
            return f"look into {self.text(change.axiom)}"
        if change.old:
            return f"replace {self.text(change.old)} with {self.text(change.axiom)}"
        return self.text(change.axiom)

    def _names_with(self, iris: Iterable[str]) -> Names:
        key = frozenset(iris).difference(self.real_iris)
        if not key:
            return self.ontology.names
        if key not in self._extended:
            extra = Document(Path("new terms"))
            for iri in key:
                extra.add(("Declaration", ("Class", iri)))
                extra.add((ASSERTION, LABEL, iri, literal(self.label(iri))))
            documents = [*self.ontology.documents, extra]
            self._extended[key] = Ontology(documents, self.ontology.catalog, self.ontology.options).names
        return self._extended[key]

    def parse(self, text: str, own_terms: Iterable[NewTerm] = ()) -> Term:
        """An axiom or an expression. Of two new terms with one label, it means the row's own."""
        text, problems = one_line(text), []
        # A cell may hold a bare label; and a spreadsheet takes off the apostrophe that a cell starts with.
        forms = dict.fromkeys([text, normalize("NFC", text)])
        spellings = dict.fromkeys(spelling for form in forms for spelling in (quoted(form), form, "'" + form))
        own, every = [term.iri for term in own_terms], list(self.new_terms)
        for iris in (every, own) if own else (own, every):  # each set of names is indexed once, which is slow
            for spelling in spellings:
                try:
                    term = parse(spelling, self._names_with(iris))
                except QueryError as problem:
                    if spelling == text:
                        problems.append(problem)
                    continue
                if HOLE in names_in(term):
                    raise QueryError("expected a name in the place of ?")
                return term
        raise problems[0]

    def addition(self, axiom: str | Compound) -> Change:
        term = self.parse(axiom) if isinstance(axiom, str) else axiom
        if isinstance(term, str):
            raise QueryError("expected a whole axiom, such as 'A SubClassOf B'")
        return Change.add(self.ontology.parse_axiom(term), self.new_terms.values())

    def corrected(self, change: Change, wording: str | Compound) -> Change:
        """The change with the curator's axiom. A class expression alone is a new right side."""
        if isinstance(wording, str) and change.old:
            wording = wording.removeprefix(f"replace {self.text(change.old)} with ")
        term = self.parse(wording, change.new_terms) if isinstance(wording, str) else wording
        if _is_axiom(term):
            return self._with_axiom(change, self.ontology.parse_axiom(term))
        if change.action == Action.CREATE:
            return self._with_axiom(change, (SUBCLASS, change.new_terms[0].iri, term))
        return self._with_side(change, said=term)

    def with_cells(self, change: Change, subject: str | None, said: str | None) -> Change:
        """The change with one side or both as a sheet has them."""
        terms: list[Term | None] = []
        for text in (subject, said):
            term = None if text is None else self._side(text, change)
            if term and _is_axiom(term):
                return self.corrected(change, text or "")
            terms.append(term)
        return self._with_side(change, *terms)

    def _side(self, text: str, change: Change) -> Term:
        if change.axiom[0].endswith("Assertion"):
            with suppress(ValueError):
                return self.ontology.names.resolve(quoted(text), "I")
        return self.parse(text, change.new_terms)

    def _with_side(self, change: Change, subject: Term | None = None, said: Term | None = None) -> Change:
        if not (old := sides(change.axiom)):
            raise QueryError("expected a whole axiom, such as 'A SubClassOf B'")
        return self._with_axiom(change, _with_sides(change.axiom, subject or old[0], said or old[1]))

    def _with_axiom(self, change: Change, axiom: Compound) -> Change:
        """The curator's axiom replaces any that the row removes. The row's own gives the row."""
        if axiom in (change.added, followed(change, self.real_iris).added):
            return change
        addition = Change.add(axiom, self.new_terms.values())
        if change.removed == axiom:
            raise QueryError("that is the axiom as it stands; reject the row to keep it")
        if change.removed:
            return replace(Change.replace(change.removed, axiom), new_terms=addition.new_terms)
        return addition
