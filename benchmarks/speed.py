"""Times reading, reasoning and the main job, beside py-horned-owl and ELK on the same cores."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import owlembed
from benchmarks.common import OWLEMBED, arguments, measure, row, unpacked
from owlembed.logic.normalize import normalize
from owlembed.logic.reasoner import Reasoner
from owlembed.runtime import paused_gc
from owlembed.suggestions.candidates import Candidate, vet
from tests.oracle import Oracle

REPEATS = 3
HORNED = "import sys, pyhornedowl; pyhornedowl.open_ontology_from_file(sys.argv[1], 'rdf').get_axioms()"
QUERY = "Fracture and hasSpecificLocation some Femur"


def reading(files: dict[str, Path], folder: Path) -> None:
    for name, path in files.items():
        commands = {
            "normalize": [*OWLEMBED, "normalize", path],
            "py-horned-owl": [sys.executable, "-c", HORNED, path],
        }
        rounds = [[measure(command, folder) for command in commands.values()] for _ in range(REPEATS)]
        for label, runs in zip(commands, zip(*rounds, strict=True), strict=True):
            row(name, label, f"{median(run.seconds for run in runs):.1f} s", f"{runs[0].gigabytes:.1f} GB")


def reasoning(files: dict[str, Path], _: Path) -> None:
    """From loaded axioms to all subsumers. ELK runs in one JVM, so its later runs are warm."""
    java = Oracle()
    for name, path in files.items():
        axioms, ours, theirs = owlembed.load(path).axioms, [], []
        for _repeat in range(REPEATS):
            with paused_gc():
                start = time.perf_counter()
                subsumers = Reasoner(normalize(axioms).forms).above
                ours.append(time.perf_counter() - start)
                del subsumers
            theirs.append(float(java.ask("time-elk", path)[0][0]))
        row(name, "classify", *(f"{seconds:.2f} s" for seconds in ours))
        row(name, "ELK", *(f"{seconds:.2f} s" for seconds in theirs))
    java.close()


def main_job(files: dict[str, Path], folder: Path) -> None:
    for name, path in files.items():
        query = QUERY if name == "galen" else "'mitotic spindle' SubClassOf ?"
        for options in (
            ["train", "--dim", 200],
            ["suggest", "--query", query],
            ["suggest", "--top", 1000, "-o", name],
        ):
            run = measure([*OWLEMBED, options[0], path, *options[1:]], folder)
            row(name, " ".join(map(str, options)), f"{run.seconds:.0f} s", f"{run.gigabytes:.1f} GB")
    for name, path in files.items():
        ontology = owlembed.load(path)
        axioms = owlembed.load(folder / name / "suggestions.owl", ignore_imports=True).axioms
        candidates = [Candidate(1, axiom, list) for axiom in sorted(axioms, key=repr)]
        assert ontology.eligible.any()  # classifies, and reads the labels
        start = time.perf_counter()
        vet(ontology, candidates, len(candidates))
        row(name, f"vet {len(candidates):,} suggestions", f"{time.perf_counter() - start:.2f} s")


def scaling(folder: Path, data: Path) -> None:
    """Ten renamed copies of Uberon in one file, against one."""
    text = unpacked(data / "uberon" / "uberon-2015-04-23.obo.gz", folder).read_text()
    header, _, rest = text.partition("[Term]")
    terms, _, relations = ("[Term]" + rest).partition("[Typedef]")
    for copies in (1, 10):
        renamed = (
            terms.replace("UBERON:", f"UBERON:{i}").replace("\nname: ", f"\nname: part{i} ")
            for i in range(copies)
        )
        path = folder / f"uberon-x{copies}.obo"
        path.write_text(header + "".join(renamed) + "[Typedef]" + relations)
        for command in ("normalize", "reason", "train", "suggest"):
            run = measure([*OWLEMBED, command, path], folder)
            row(path.stem, command, f"{run.seconds:.1f} s", f"{run.gigabytes:.1f} GB")


if __name__ == "__main__":
    options = arguments(__doc__, ["reading", "reasoning", "main-job", "scaling"])
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        sources = {name: unpacked(options.data / name / f"{name}.owl.gz", work) for name in ("go", "galen")}
        for part, function in (("reading", reading), ("main-job", main_job), ("reasoning", reasoning)):
            if part in options.only:
                function(sources, work)
        if "scaling" in options.only:
            scaling(work, options.data)
