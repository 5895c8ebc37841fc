"""Logical axioms that use an obsolete term."""

from collections import defaultdict
from collections.abc import Iterator

from owlembed.changes import Basis, Change, Reason
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import subjects_of
from owlembed.checking.problems import Fault, Problem
from owlembed.logic.terms import OWL, Compound, functional, names_in, substitute
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import OIO, REPLACED_BY


class _Successors:
    """What the ontology says to use in place of its obsolete terms."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._replaced_by, self._consider = self._read(REPLACED_BY), self._read(OIO + "consider")

    def _read(self, prop: str) -> dict[str, list[str]]:
        """The values are IRIs, or CURIEs as text."""
        found = defaultdict(list)
        for subject, value in self.ontology.names.annotations(prop):
            found[subject].append(value if isinstance(value, str) else value[1].strip())
        return found

    def _kind(self, iri: str) -> str:
        entities = self.ontology.entities
        return "C" if iri in entities["C"] else "I" if iri in entities["I"] else "P"

    def show(self, iri: str) -> str:
        return self.ontology.names.show(iri, self._kind(iri))

    def replacement(self, iri: str) -> str | None:
        """The one live term that replaces it, through any that were replaced in their turn."""
        names, kind, seen = self.ontology.names, self._kind(iri), set[str]()
        while iri in names.obsolete:
            values = set(self._replaced_by.get(iri, ()))
            found = {match for value in values for match in names.matches(value, kind)}
            if iri in seen or len(values) != 1 or len(found) != 1:
                return None
            seen.add(iri)
            (iri,) = found
        return iri

    def advice(self, iri: str) -> str:
        if replacement := self.replacement(iri):
            return f"{self.show(iri)} is obsolete, and replaced by {self.show(replacement)}"
        values = sorted({*self._replaced_by.get(iri, ()), *self._consider.get(iri, ())})
        matches = [(value, self.ontology.names.matches(value, self._kind(iri))) for value in values]
        options = " or ".join(self.show(found[0]) if found else value for value, found in matches)
        return f"{self.show(iri)} is obsolete" + (f"; consider {options}" if options else "")


def _remedy(axiom: Compound, retired: list[str], successors: _Successors) -> Change:
    ontology = successors.ontology
    if set(subjects_of(axiom)) & set(retired) or (axiom[0] == "SubObjectPropertyOf" and axiom[1] in retired):
        return Change.remove(axiom)
    replacements = {iri: new for iri in retired if (new := successors.replacement(iri))}
    if len(replacements) < len(retired):
        return Change.flag(axiom)
    better = substitute(axiom, replacements)
    match ontology.check(better):
        case "new":
            return Change.replace(axiom, better)
        case "entailed":  # perhaps only through the axiom that is to go
            idle = better in ontology.axioms or len(set(better[1:])) == 1
            return Change.remove(axiom) if idle else Change.replace(axiom, better)
    return Change.flag(axiom)


def obsolete_uses(ontology: Ontology, edit: Edit | None) -> Iterator[Problem]:
    """With an edit: the axioms that it adds, and those whose terms it makes obsolete."""
    obsolete = ontology.names.obsolete
    if edit:
        suspects = {axiom for axiom in edit.added if not obsolete.isdisjoint(names_in(axiom))}
        newly = obsolete - edit.before.ontology.names.obsolete
    else:
        suspects, newly = set(), obsolete
    if newly:
        suspects |= {axiom for axiom in ontology.axioms if not newly.isdisjoint(names_in(axiom))}
    if not suspects:
        return
    successors = _Successors(ontology)
    for axiom in sorted(suspects, key=functional):
        used = [iri for iri in dict.fromkeys(names_in(axiom)) if not iri.startswith(OWL)]
        retired = [iri for iri in used if iri in obsolete]
        if retired == used and (axiom[0] != "SubClassOf" or axiom[1] in obsolete):
            continue  # obsolete terms are often filed under a class that is kept for that
        subjects = subjects_of(axiom) or used[:1]
        yield Problem(
            Fault.OBSOLETE,
            tuple(dict.fromkeys([*subjects, *retired])),
            axiom,
            ontology.render(axiom),
            tuple(Reason(Basis.LOGIC, successors.advice(iri)) for iri in retired),
            _remedy(axiom, retired, successors),
        )
