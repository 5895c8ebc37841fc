"""The logical part of `check` on real releases: against ELK, and against a fresh classification."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import owlembed
from benchmarks.common import arguments, row
from owlembed.checking.check import check
from tests.helpers import save_axioms
from tests.oracle import Oracle
from tests.oracle.taxonomy import classification, only_in

PAIRS = {
    "CL": ("cl/cl-base-2019-08-12.obo.gz", "cl/cl-base-2022-12-15.obo.gz"),
    "ENVO": ("releases/envo-2017.obo.gz", "releases/envo-2025.obo.gz"),
}


def inferences(name: str, old: owlembed.Ontology, new: owlembed.Ontology) -> None:
    """ELK is given the axioms as they were read, so that only the reasoning is compared."""
    report = check(new, old, logic_only=True)
    with closing(Oracle("Taxonomy.java")) as elk, TemporaryDirectory() as folder:
        before, after = (
            classification(elk, save_axioms(Path(folder) / "x.ofn", o.axioms)) for o in (old, new)
        )
    for title, ours, theirs in (
        ("gained", report.gained, only_in(after, before)),
        ("lost", report.lost, only_in(before, after)),
    ):
        found = {inference.axiom for inference in ours}
        row(
            name, title, len(found), f"only ours: {len(found - theirs)}", f"only ELK's: {len(theirs - found)}"
        )


def redundancy(name: str, ontology: owlembed.Ontology) -> None:
    problems = check(ontology, logic_only=True).problems
    redundant = {problem.axiom for problem in problems if problem.kind == "redundant"}
    rest = ontology.with_axioms(ontology.axioms - redundant)
    row(
        name,
        "redundant",
        len(redundant),
        f"still entailed without all of them: {sum(map(rest.entails, redundant))}",
    )


def main() -> None:
    options = arguments(__doc__, ["inferences", "redundancy"])
    for name, files in PAIRS.items():
        old, new = (owlembed.load(options.data / file, ignore_imports=True) for file in files)
        if "inferences" in options.only:
            inferences(name, old, new)
        if "redundancy" in options.only:
            redundancy(name, new)


if __name__ == "__main__":
    main()
