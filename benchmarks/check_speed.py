"""How long `check` takes on a ten-term edit with a cold cache, beside OWLAPI and ELK."""

import os
import random
import resource
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import owlembed
from benchmarks.common import OWLEMBED, arguments, row, unpacked
from benchmarks.generate import generate
from owlembed.checking.hierarchy import Hierarchy
from tests.oracle import Oracle

TERMS = 10


def with_edit(path: Path) -> tuple[Path, Path]:
    """The base is the OBO file without ten of its leaves, so that the edit adds real terms."""
    ontology = owlembed.load(path)
    hierarchy = Hierarchy(ontology)
    live = sorted(ontology.own_classes - ontology.names.obsolete)
    leaves = (cls for cls in random.Random(0).sample(live, 500) if hierarchy.dependents([cls]) == {cls})
    ids = [f"\nid: {ontology.names.curie(next(leaves))}\n" for _ in range(TERMS)]
    stanzas = path.read_text().split("\n\n")
    base = path.with_stem(path.stem + "-base")
    base.write_text("\n\n".join(stanza for stanza in stanzas if not any(line in stanza for line in ids)))
    return base, path


def timed(run: Callable[[], object]) -> str:
    def processor_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, used = time.perf_counter(), processor_seconds()
    run()
    return f"{time.perf_counter() - start:.1f} s ({processor_seconds() - used:.1f} CPU s)"


def check(base: Path, edit: Path, *options: str) -> str:
    command = [*OWLEMBED, "check", str(edit), "--base", str(base), "--no-text", "--no-nearby", *options]
    with TemporaryDirectory() as cache:
        cold = os.environ | {"OWLEMBED_CACHE": cache}
        return timed(lambda: subprocess.run(command, env=cold, check=True, capture_output=True))


def elk(*files: Path) -> str:
    """One JVM loads and classifies both. The time to start it and compile its program is shown apart."""

    def classify(paths: tuple[Path, ...]) -> None:
        with closing(Oracle("Taxonomy.java")) as java:
            for path in paths:
                java.ask("classify", path)

    return f"{timed(lambda: classify(files))}, of which {timed(lambda: classify(()))} to start"


def main() -> None:
    options = arguments(__doc__, ["go", "growth"])
    row("ontology", "logical part", "all, without text models", "OWLAPI and ELK")
    with TemporaryDirectory() as name:
        folder = Path(name)
        if "go" in options.only:
            files = with_edit(unpacked(options.data / "go" / "go-2013-07-13.obo.gz", folder))
            row("GO", check(*files, "--logic-only"), check(*files), elk(*files))
        for size in (40_000, 400_000) if "growth" in options.only else ():
            files = with_edit(generate(folder / f"made-{size}.obo", size))
            row(f"{size:,} made-up classes", check(*files, "--logic-only"), check(*files), "")


if __name__ == "__main__":
    main()
