"""The tools. Each makes one call on the workspace, and its docstring is what an agent reads."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from owlembed.changes import Finding
from owlembed.checking.base import GIT
from owlembed.logic.terms import Compound
from owlembed.mcp import answers
from owlembed.mcp.answers import Answer, listed, short
from owlembed.mcp.description import Describer
from owlembed.placement.requests import TermRequest
from owlembed.review.check import FAULTS, axioms_to_blame
from owlembed.review.ledger import Decision
from owlembed.review.manifest import MANIFEST
from owlembed.support.errors import QueryError, UsageError
from owlembed.workspace import Workspace

Top = Annotated[int, Field(ge=1, le=50, description="How many rows at most.")]
Axiom = Annotated[
    str,
    Field(
        description="Manchester syntax with labels or ids, as in: 'fig jam' SubClassOf 'made from' some fig"
    ),
]

_MOST_DIFF_LINES = 200
_KINDS = {"C": "class", "I": "individual", "P": "property"}
_VIA = "agent"
_DECISIONS = {
    "accept": Decision.ACCEPTED,
    "reject": Decision.REJECTED,
    "unwanted": Decision.UNWANTED,
    "reopen": Decision.PENDING,
}
_MEANINGS = FAULTS | {"new": "does not follow yet, and does no harm", "entailed": "follows already"}


class Tools:
    """The caller holds the workspace for the whole of each call."""

    def __init__(self, workspace: Workspace, who: str, applying: Mapping[str, Any]) -> None:
        self._workspace, self._who, self._applying = workspace, who, applying
        self._kept: Describer | None = None
        self._offered: dict[str, Finding] = {}
        """The rows that a tool has answered with, so that `decide` knows their ids."""

    @property
    def _describer(self) -> Describer:
        ontology = self._workspace.ontology
        if self._kept is None or self._kept.ontology is not ontology:
            self._kept = Describer(ontology)
        return self._kept

    @property
    def _has_review_folder(self) -> bool:
        return (self._workspace.review_folder / MANIFEST).is_file()

    def _rows(self, findings: Iterable[Finding], with_definitions: bool = False) -> list[Answer]:
        briefer, rows = self._describer.briefer, []
        for finding in findings:
            self._offered[finding.id] = finding
            rows.append(answers.row(briefer.brief(finding), with_definitions))
        return rows

    def find_terms(
        self,
        text: Annotated[str, Field(description="A name, an id, or some words about the term.")],
        top: Top = 8,
    ) -> Answer:
        """The classes that are most like a text, by label, synonym, definition or meaning, best first. A
        property, an individual or an obsolete term is found by its exact name."""
        names, briefer = self._describer.ontology.names, self._describer.briefer
        exact = {iri: kind for kind in _KINDS for iri in names.matches(text.strip(), kind)}
        found = [
            {"name": names.show(iri, kind), "exact": _KINDS[kind], **answers.term(briefer.card(iri))}
            for iri, kind in exact.items()
        ]
        found += [
            {"name": match.text, "score": match.score, **answers.term(briefer.card(match.iri))}
            for match in self._workspace.find(text, top)
            if match.iri not in exact
        ]
        return {"terms": found[:top]}

    def describe_term(
        self, name: Annotated[str, Field(pattern=r"\S", description="A label, an id or an IRI.")]
    ) -> Answer:
        """A term's definition, synonyms, file, axioms, stated and inferred parents, children, and the
        patterns that its siblings follow."""
        names = self._describer.ontology.names
        kind = next((kind for kind in _KINDS if names.matches(name.strip("'<>"), kind)), "C")
        try:
            iri = names.resolve(name.strip(), kind)
        except ValueError as problem:
            raise QueryError(f"{problem} (find_terms searches by name and meaning)") from None
        return self._describer.describe(iri, kind)

    def place_term(
        self,
        label: str,
        definition: Annotated[str, Field(description="Its text definition, which helps a great deal.")] = "",
        synonyms: Sequence[str] = (),
        parent: Annotated[str, Field(description="Your own guess, to be judged like any other.")] = "",
        top: Top = 6,
    ) -> Answer:
        """For a term that is to be added: the existing terms that it may duplicate, and its likely parents,
        relations and logical definition, each vetted and with evidence. Accepting a row creates the term."""
        found = self._workspace.place([TermRequest.of(label, definition, synonyms, parent)], top=top)
        duplicates = [
            {
                "name": one.text,
                "evidence": one.evidence,
                **answers.term(self._describer.briefer.card(one.iri)),
            }
            for ones in found.terms.values()
            for one in ones
        ]
        return {"duplicates": duplicates, "rows": self._rows(found)}

    def query(
        self,
        query: Annotated[
            str,
            Field(
                description="An axiom with a ? to fill, as in `fig SubClassOf ?` or "
                "`fig SubClassOf 'part of' some ?`."
            ),
        ],
        top: Top = 5,
    ) -> Answer:
        """Rank the likely answers that the ontology does not entail yet, each vetted by the reasoner and
        with its evidence. Answers that it does entail are counted."""
        found = self._workspace.suggest(query, top=top)
        if found.checked:
            return {key: found.checked[key] for key in ("text", "verdict", "score", "evidence")}
        entailed = {"already_entailed": found.entailed, "such_as": found.entailed_examples}
        return {"rows": self._rows(found)} | short(entailed)

    def _judged(self, axiom: Compound) -> Answer:
        verdict = self._workspace.judge(axiom)
        text = self._describer.ontology.render(axiom)
        return {"axiom": text, "verdict": verdict, "meaning": _MEANINGS[verdict]}

    def judge_axiom(self, axiom: Axiom) -> Answer:
        """What adding an axiom would do: new, entailed, incoherent, equivalence or excluded. This is logic
        only: `new` does not mean true. Call it before you edit the file."""
        return self._judged(self._describer.ontology.parse_axiom(axiom))

    def explain_axiom(self, axiom: Axiom) -> Answer:
        """The stated axioms from which an axiom follows, or with which it would clash, each with its file."""
        ontology = self._describer.ontology
        parsed = ontology.parse_axiom(axiom)
        answer, because = self._judged(parsed), list[Compound]()
        if answer["verdict"] == "entailed":
            because = self._workspace.explain(parsed) or []
        elif answer["verdict"] in ("incoherent", "equivalence"):
            because = axioms_to_blame(ontology, [], parsed, answer["verdict"])
        steps = [
            {"axiom": ontology.render(step), "file": str(ontology.source_of(step) or "")} for step in because
        ]
        return answer | listed("because", [short(step) for step in steps])

    def check_edit(
        self,
        revision: Annotated[str, Field(description="The git revision that the edit started from.")] = "HEAD",
    ) -> Answer:
        """Review what the working files change since a git revision: errors, warnings and notes, with their
        remedies, and the subsumptions gained and lost. Call it after you edit, and mend every error."""
        report = self._workspace.check(GIT + revision.removeprefix(GIT))
        self._offered |= {row.id: row for row in report.remedies}
        findings = [
            short(
                {
                    "id": problem.id,
                    "severity": problem.severity.value,
                    "kind": problem.kind.value,
                    "text": problem.text,
                    "evidence": [reason.text for reason in problem.reasons],
                    "remedy": report.advice(problem),
                }
            )
            for problem in report.problems
        ]
        return {
            "passes": not report.fails(),
            "summary": report.summary,
            **listed("findings", findings),
            **listed("gained", [row.as_json()["text"] for row in report.gained]),
            **listed("lost", [row.as_json()["text"] for row in report.lost]),
        }

    def list_pending(self, top: Top = 10, skip: Annotated[int, Field(ge=0)] = 0) -> Answer:
        """The rows of the review folder that nobody has decided, best first, with their evidence and their
        terms' definitions. `skip` pages through them."""
        if not self._has_review_folder:
            return {
                "pending": 0,
                "rows": [],
                "note": "there is no review folder; `owlembed suggest` writes one",
            }
        with self._workspace.reviewing() as review:
            pending = review.pending
            conflicts = [{"id": entry.id, "axiom": entry.text} for entry, _ in review.conflicts]
            rows = self._rows(pending[skip : skip + top], with_definitions=True)
            troubles = listed("conflicts", conflicts) | listed("problems", review.problems)
            return {"pending": len(pending), "rows": rows} | short(troubles)

    def decide(
        self,
        row: Annotated[str, Field(description="The id of a row that a tool gave, or any axiom.")],
        decision: Literal["accept", "reject", "unwanted", "correct", "reopen"],
        reason: Annotated[str, Field(min_length=1, description="Why. A curator reads it in the ledger.")],
        correction: Annotated[str, Field(description="With `correct`: the axiom as it should be.")] = "",
    ) -> Answer:
        """Record a decision in the review folder's ledger, as an agent's. `unwanted` is true but not worth
        stating. The ontology changes only with apply_decisions."""
        if (decision == "correct") != bool(correction.strip()):
            raise UsageError("give a `correction` with the decision `correct`, and with no other")
        if not self._has_review_folder:
            self._workspace.write_review([])
        target = self._offered.get(row.strip(), row)
        with self._workspace.reviewing() as review:
            change = review.change(target)
            for entry in review.ledger.standing(change).values():
                if entry.via != _VIA:
                    raise UsageError(
                        f"{entry.text} is {entry.decision} by {entry.who} in {entry.via}; "
                        "only a person can change that, with `owlembed review`"
                    )
            review.who = self._who  # not before: the decisions that opening collects are a person's
            if decision == "correct":
                change = review.correct(target, correction, reason=reason, via=_VIA)
            else:
                review.decide((target, _DECISIONS[decision]), reason=reason, via=_VIA)
            return {"id": change.id, "change": review.text(change), "state": review.state(change).value}

    def apply_decisions(
        self, dry_run: Annotated[bool, Field(description="Give the diff, and write nothing.")] = False
    ) -> Answer:
        """Make all accepted changes, a person's too, in the ontology's files. New terms get their ids.
        A change that would do harm is left, with the reason."""
        if not self._has_review_folder:
            raise UsageError("nothing has been accepted yet; call decide first")
        applied = self._workspace.apply(dry_run=dry_run, **self._applying)
        report = applied.as_json()
        answer = listed("created", report["created"])
        for key in ("added", "removed", "kept", "left"):
            answer |= listed(
                key, [short({"axiom": one["text"], "why": one.get("why")}) for one in report[key]]
            )
        if dry_run:
            answer |= listed("diff", applied.diff.splitlines(), _MOST_DIFF_LINES)
        return {"files": report["files"]} | short(answer)
