"""Audits each earlier release, and counts the errors and warnings that the later one no longer has."""

from benchmarks.common import arguments, row
from benchmarks.releases import PAIRS
from owlembed.changes import Action
from owlembed.checking.check import check
from owlembed.checking.problems import Fault, Problem, Severity
from owlembed.ontology.ontology import Ontology

TOP = 20


def wording(ontology: Ontology, cls: str) -> object:
    names = ontology.names
    return names.label(cls), names.synonyms.get(cls), names.definitions.get(cls)


def outcome(problem: Problem, earlier: Ontology, ontology: Ontology) -> str:
    """`mended` as proposed, `changed` in another way that bears on it, or `kept`."""
    remedy = problem.remedy
    concerned = problem.terms[: 2 if problem.kind == Fault.DUPLICATE else 1]
    if any(cls in ontology.names.obsolete or cls not in ontology.entities["C"] for cls in concerned):
        return "mended" if problem.kind == Fault.DUPLICATE else "changed"
    withdrawn = problem.axiom is not None and problem.axiom not in ontology.axioms
    if remedy and (withdrawn if remedy.action == Action.REMOVE else ontology.entails(remedy.axiom)):
        return "mended"
    reworded = any(wording(earlier, cls) != wording(ontology, cls) for cls in concerned)
    return "changed" if withdrawn or reworded else "kept"


def main() -> None:
    options = arguments(__doc__, [pair.name for pair in PAIRS])
    row("pair", "errors and warnings", f"of the top {TOP}", "mended as proposed", "changed otherwise")
    for pair in (pair for pair in PAIRS if pair.name in options.only):
        earlier, later = pair.load(options.data)
        problems = [p for p in check(earlier, text=False).problems if p.severity != Severity.NOTE]
        outcomes = [outcome(problem, earlier, later) for problem in problems[:TOP]]
        row(pair.name, len(problems), len(outcomes), outcomes.count("mended"), outcomes.count("changed"))


if __name__ == "__main__":
    main()
