"""Logical axioms that use an obsolete term."""

from collections.abc import Iterator

from owlembed.changes import Basis, Change, Reason
from owlembed.checking.edit import Edit
from owlembed.checking.hierarchy import subjects_of
from owlembed.checking.problems import Fault, Problem
from owlembed.logic.terms import OWL, Compound, functional, names_in, substitute
from owlembed.ontology.ontology import Ontology

_ABOUT_A_PROPERTY = ("SubObjectPropertyOf", "ObjectPropertyDomain", "ObjectPropertyRange")


def _show(ontology: Ontology, iri: str) -> str:
    return ontology.names.show(iri, next((kind for kind in "PI" if iri in ontology.entities[kind]), "C"))


def _replacement(ontology: Ontology, iri: str) -> str | None:
    """The one live term of this ontology that replaces an obsolete one."""
    match ontology.names.replaced_by(iri):
        case [successor] if successor not in ontology.names.obsolete:
            if any({iri, successor} <= iris for iris in ontology.entities.values()):
                return successor
    return None


def _advice(ontology: Ontology, iri: str) -> str:
    names, text = ontology.names, f"{_show(ontology, iri)} is obsolete"
    if successors := names.replaced_by(iri):
        return f"{text}, and replaced by {' or '.join(_show(ontology, other) for other in successors)}"
    if options := names.replacements(iri):
        return f"{text}; consider {' or '.join(options)}"
    return text


def _remedy(ontology: Ontology, axiom: Compound, retired: list[str]) -> Change:
    about = axiom[1] if axiom[0] in _ABOUT_A_PROPERTY else None
    if about in retired or not set(subjects_of(axiom)).isdisjoint(retired):
        return Change.remove(axiom)
    replacements = {iri: new for iri in retired if (new := _replacement(ontology, iri))}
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
    live = ontology.entities["C"] - obsolete
    for axiom in sorted(suspects, key=functional):
        used = [iri for iri in dict.fromkeys(names_in(axiom)) if not iri.startswith(OWL)]
        retired = [iri for iri in used if iri in obsolete]
        if not retired or (retired == used and (axiom[0] != "SubClassOf" or axiom[1] in obsolete)):
            continue  # obsolete terms are often filed under a class that is kept for that
        subjects = subjects_of(axiom) or used[:1]
        yield Problem(
            Fault.OBSOLETE,
            tuple(dict.fromkeys([*subjects, *retired])),
            axiom,
            ontology.render(axiom),
            tuple(Reason(Basis.LOGIC, _advice(ontology, iri)) for iri in retired),
            _remedy(ontology, axiom, retired),
            0.5 if subjects[0] in retired else 1.0,  # what a live term rests on matters more
            pattern=f"{_show(ontology, retired[0])} is obsolete",
            alternatives=tuple(
                Change.replace(axiom, substitute(axiom, {retired[0]: other}))
                for other in ontology.names.consider(retired[0])
                if other in live and len(retired) == 1 and retired[0] not in subjects
            ),
        )
