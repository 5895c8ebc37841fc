"""Times `apply` with twenty changes to the Gene Ontology: python -m benchmarks.apply DATA"""

import json
import random
import resource
import tempfile
from pathlib import Path

import owlembed
from benchmarks.common import OWLEMBED, arguments, measure, row, unpacked
from owlembed.changes import Change, Finding, NewTerm
from owlembed.logic.terms import SOME, SUBCLASS
from owlembed.owl.document import OBO

FILES = {"obo": "go/go-2015-07-11.obo.gz", "owl": "go/go.owl.gz"}


def twenty_changes(ontology: owlembed.Ontology) -> list[Change]:
    """Four each: removals, replacements, new terms, relations, and parents that make an old one redundant."""
    rng = random.Random(0)
    links = sorted(a for a in ontology.axioms if a[0] == SUBCLASS and {*a[1:]} <= ontology.own_classes)
    child_of = {parent: child for _, child, parent in links}
    pool = [link for link in rng.sample(links, 200) if child_of[link[2]] != link[1]]
    narrower = ((link, (SUBCLASS, link[1], child_of[link[2]])) for link in pool[8:])
    changes = [Change.remove(link) for link in pool[:4]]
    for number, (_, cls, parent) in enumerate(pool[4:8]):
        term = NewTerm.requested(f"requested term {number}", f"Requested term number {number}.")
        changes.append(Change.add((SUBCLASS, term.iri, cls), [term]))
        changes.append(Change.add((SUBCLASS, cls, (SOME, OBO + "BFO_0000050", child_of[parent]))))
    with ontology.judge.trial() as judge:
        for old, new in narrower:
            if len(changes) < 20 and judge(new, keep=True) == "new":
                changes.append(Change.replace(old, new) if len(changes) % 2 else Change.add(new))
    return changes


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    options = arguments(__doc__, list(FILES))
    row("file", "MB", "added", "removed", "created", "left", "seconds", "CPU seconds", "GB")
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            path = unpacked(options.data / FILES[name], folder)
            ontology = owlembed.load(path)
            rows = [Finding(n, 0.5, change, "", ()) for n, change in enumerate(twenty_changes(ontology), 1)]
            owlembed.write_review(rows, ontology, folder / "review")
            owlembed.open_review(folder / "review", ontology).accept(*rows)
            start = cpu_seconds()
            run = measure(["env", "OWLEMBED_CACHE=off", *OWLEMBED, "apply", "review", "--json"], folder)
            counts = [len(json.loads(run.output)[key]) for key in ("added", "removed", "created", "left")]
            row(
                path.name,
                path.stat().st_size >> 20,
                *counts,
                run.seconds,
                cpu_seconds() - start,
                run.gigabytes,
            )


if __name__ == "__main__":
    main()
