import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from owlembed.cli.options import Debug, Json, Source, open_ontology, with_read_options
from owlembed.cli.output import print_json, print_table, say, terminal_progress
from owlembed.logic.terms import Compound, functional
from owlembed.ontology.options import ReadOptions
from owlembed.support.files import write_text

if TYPE_CHECKING:
    from owlembed.ontology.ontology import Ontology

_EXPLAINED = 3


def _axioms_to_check(values: list[str], ontology: "Ontology") -> list[Compound]:
    from owlembed.ontology.axiom_list import read_axioms

    axioms = []
    for value in values:
        is_file = os.path.exists(value) or not (" " in value or "(" in value)
        axioms += read_axioms(Path(value), ontology) if is_file else [ontology.parse_axiom(value)]
    return axioms


def _described(ontology: "Ontology", axiom: Compound) -> dict[str, str]:
    return {"axiom": functional(axiom), "text": ontology.render(axiom)}


def _because(ontology: "Ontology", axioms: list[Compound] | None) -> list[dict[str, str]]:
    return [_described(ontology, axiom) | {"file": str(ontology.source_of(axiom))} for axiom in axioms or ()]


@with_read_options
def reason(
    source: Source,
    reading: ReadOptions,
    pairs: Annotated[
        Path | None, Option(metavar="OUT.tsv", help="Write every entailed subsumption between named classes.")
    ] = None,
    check: Annotated[
        list[str] | None, Option(metavar="AXIOMS", help="Judge these axioms, or each axiom of these files.")
    ] = None,
    explain: Annotated[
        str | None, Option(metavar="AXIOM", help="Show axioms of ONT from which this one follows.")
    ] = None,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Classify the ontology, judge axioms, and say why one follows. Exits with 1 if it is incoherent."""
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress)
        if pairs:
            ontology.output_path(pairs, inputs=[value for value in check or [] if os.path.exists(value)])
        axioms = _axioms_to_check(check or [], ontology)
        goal = ontology.parse_axiom(explain) if explain is not None else None
        progress.step("Classifying")
        reasoner = ontology.reasoner
        from owlembed.ontology.snapshot import store_snapshot

        store_snapshot(ontology)
        report: dict[str, Any] = {
            "consistent": reasoner.consistent,
            "unsatisfiable": reasoner.unsatisfiable(),
        }
        if reasoner.consistent:
            faults = [
                (f"{ontology.render(c)} is unsatisfiable", why)
                for c, why in ontology.why_unsatisfiable(_EXPLAINED)
            ]
        else:
            faults = [("The ontology is inconsistent", ontology.explain() or [])]
        report["faults"] = [{"text": text, "because": _because(ontology, why)} for text, why in faults]
        report["checked"] = [
            _described(ontology, axiom) | {"verdict": ontology.check(axiom)} for axiom in axioms
        ]
        if goal:
            why = ontology.explain(goal)
            report["explanation"] = _described(ontology, goal) | {
                "entailed": why is not None,
                "because": _because(ontology, why),
            }
        if pairs:
            lines = [f"{sub}\t{sup}\n" for sub, sup in reasoner.pairs()]
            write_text(pairs, "".join(lines))
            report["pairs"] = len(lines)
    if as_json:
        print_json(report)
    else:
        _print(report, ontology, pairs)
    if report["faults"]:
        raise Exit(1)


def _print(report: dict[str, Any], ontology: "Ontology", pairs: Path | None) -> None:
    def print_reasons(title: str, because: list[dict[str, str]]) -> None:
        print_table(["because", "in"], [(row["text"], Path(row["file"]).name) for row in because], title)

    empty = report["unsatisfiable"]
    counts = f"{ontology.forms.named.sum():,} classes, {len(empty):,} unsatisfiable"
    say(f"{counts}: {', '.join(map(ontology.render, empty))}" if empty else counts)
    for fault in report["faults"]:
        print_reasons(fault["text"], fault["because"])
    if report["checked"]:
        print_table(["verdict", "axiom"], [(row["verdict"], row["text"]) for row in report["checked"]])
    if (explanation := report.get("explanation")) and explanation["because"]:
        print_reasons(explanation["text"], explanation["because"])
    elif explanation:
        say(
            f"{explanation['text']} "
            + ("holds in every ontology." if explanation["entailed"] else "is not entailed.")
        )
    if pairs:
        say(f"Wrote {report['pairs']:,} subsumptions to {pairs}")
