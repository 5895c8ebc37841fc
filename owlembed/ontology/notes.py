"""What a user should know about an ontology before trusting an answer about it."""

from collections import Counter

from owlembed.ontology.ontology import Ontology
from owlembed.support.progress import Progress

_SEE = "`owlembed normalize --list` shows them"


def note_warnings(ontology: Ontology, progress: Progress) -> None:
    """What the readers had to mend."""
    for document in ontology.documents:
        for warning in document.warnings:
            progress.note(warning)


def note_losses(ontology: Ontology, progress: Progress) -> None:
    """What of the files the EL++ normal forms leave out."""
    name = ontology.path.name
    if fates := Counter(loss.fate for loss in ontology.normalization.losses):
        counts = " and ".join(f"{count:,} {fate}" for fate, count in fates.items())
        progress.note(f"axioms outside EL++ in {name}: {counts}; {_SEE}")
    if unused := sum(len(document.unused) for document in ontology.documents):
        progress.note(f"{unused:,} statements in {name} give no OWL axiom; {_SEE}")


def note_faults(ontology: Ontology, progress: Progress) -> None:
    """Say if the ontology is inconsistent or has unsatisfiable classes, and why."""
    progress.step("Classifying")
    empty = ontology.reasoner.unsatisfiable()
    if not ontology.reasoner.consistent:
        why = "; ".join(map(ontology.render, ontology.explain() or ()))
        progress.note(f"the ontology is inconsistent, because: {why}")
    elif empty:
        cls, axioms = ontology.why_unsatisfiable(1)[0]
        count = "1 class is" if len(empty) == 1 else f"{len(empty):,} classes are"
        why = "; ".join(map(ontology.render, axioms))
        progress.note(
            f"{count} unsatisfiable and will not be suggested. For {ontology.render(cls)}, because: {why}"
        )
