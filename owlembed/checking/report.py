"""The result of `check`."""

from dataclasses import dataclass
from typing import Any

from owlembed.changes import Action, Change, Finding
from owlembed.checking.inferences import Inference
from owlembed.checking.markdown import Section, comment, escaped
from owlembed.checking.problems import Problem, Severity, counted
from owlembed.logic.terms import Compound, functional
from owlembed.ontology.ontology import Ontology


@dataclass(frozen=True)
class Report:
    ontology: Ontology
    base: str | None
    """How the base was named; None for an audit."""
    problems: list[Problem]
    """The worst first."""
    gained: list[Inference]
    lost: list[Inference]
    silenced: int = 0
    """How many problems are left out because of a decision in a review folder."""
    logic_only: bool = False
    """Whether names and definitions were left unread."""

    def of(self, severity: Severity) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == severity]

    def fails(self, strict: bool = False) -> bool:
        """Whether there is an error or, if `strict`, a warning."""
        return bool(self.of(Severity.ERROR) or (strict and self.of(Severity.WARNING)))

    @property
    def remedies(self) -> list[Finding]:
        """The rows for a review folder. A change that mends several problems has one row."""
        first: dict[Change, Problem] = {}
        for problem in self.problems:
            if problem.change:
                first.setdefault(problem.change, problem)
        render = self.ontology.render
        return [
            Finding(
                rank,
                round(problem.score, 4),
                change,
                render(change.axiom),
                problem.reasons,
                fault=problem.kind.value,
                pattern=problem.pattern,
                alternatives=problem.alternatives,
            )
            for rank, (change, problem) in enumerate(first.items(), 1)
        ]

    def advice(self, problem: Problem) -> str:
        """A problem's remedy in words, or nothing."""
        if not (remedy := problem.remedy):
            return ""
        text = self.ontology.render(remedy.axiom)
        if remedy.action == Action.REPLACE:
            return f"replace it with {text}"
        return f"{remedy.action} {'it' if problem.text.startswith(text) else text}"

    @property
    def summary(self) -> str:
        text = ", ".join(counted(len(self.of(severity)), severity) for severity in Severity)
        if self.base is not None:
            text += f"; {counted(len(self.gained), 'subsumption')} gained and {len(self.lost):,} lost"
        if self.silenced:
            text += f"; {self.silenced:,} left out as already decided"
        if self.logic_only:
            text += "; only the logic was checked"
        return text

    def _axiom_json(self, axiom: Compound) -> dict[str, str]:
        return {"axiom": functional(axiom), "text": self.ontology.render(axiom)}

    def _problem_json(self, problem: Problem) -> dict[str, Any]:
        remedy = problem.remedy
        return {
            "id": problem.id,
            "kind": problem.kind.value,
            "severity": problem.severity.value,
            "terms": list(problem.terms),
            "axiom": None if problem.axiom is None else functional(problem.axiom),
            "text": problem.text,
            "evidence": problem.evidence,
            "score": round(problem.score, 4),
            "remedy": remedy and {"action": remedy.action.value, **self._axiom_json(remedy.axiom)},
            "because": [self._axiom_json(axiom) for axiom in problem.because],
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [self._problem_json(problem) for problem in self.problems],
            "gained": [inference.as_json() for inference in self.gained],
            "lost": [inference.as_json() for inference in self.lost],
            "silenced": self.silenced,
            "logic_only": self.logic_only,
        }

    def _item(self, problem: Problem) -> list[str]:
        lines = [f"**{problem.kind}**: {escaped(problem.text)}"]
        lines += [escaped(reason.text) for reason in problem.reasons]
        if advice := self.advice(problem):
            lines.append(f"*Remedy:* {escaped(advice)}")
        return lines

    def markdown(self) -> str:
        """A comment for a pull request, within GitHub's limit on size."""
        errors, warnings, notes = ([self._item(p) for p in self.of(severity)] for severity in Severity)
        gained, lost = ([row.as_item() for row in rows] for rows in (self.gained, self.lost))
        sections = [
            Section("Errors", errors),
            Section("Warnings", warnings),
            Section("Subsumptions lost", lost),
            Section("Subsumptions gained", gained),
            Section("Notes", notes),
        ]
        title = self.ontology.path.name + ("" if self.base is None else f" against {self.base}")
        return comment(f"owlembed check: {title}", self.summary + ".", sections)
