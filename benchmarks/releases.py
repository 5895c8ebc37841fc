"""Places each later release's new terms in the earlier release, on every pair. See docs/new-terms.md."""

from pathlib import Path
from typing import NamedTuple

import owlembed
from owlembed.ontology.ontology import Ontology


class Pair(NamedTuple):
    """Two releases of one ontology, as paths within the data folder."""

    name: str
    earlier: str
    later: str

    def load(self, data: Path) -> tuple[Ontology, Ontology]:
        earlier, later = (owlembed.load(data / path, ignore_imports=True) for path in self[1:])
        return earlier, later


PAIRS = (
    Pair("ENVO", "releases/envo-2017.obo.gz", "releases/envo-2025.obo.gz"),
    Pair("DOID", "releases/doid-2014.obo.gz", "releases/doid-2019.obo.gz"),
    Pair("MAxO", "releases/maxo-2020.obo.gz", "releases/maxo-2024.obo.gz"),
    Pair("CMO", "releases/cmo-2019.obo.gz", "releases/cmo-2026.obo.gz"),
    Pair("ECO", "releases/eco-2019.obo.gz", "releases/eco-2024.obo.gz"),
    Pair("TO", "releases/to-2019.obo.gz", "releases/to-2026.obo.gz"),
    Pair("XAO", "releases/xao-2015.obo.gz", "releases/xao-2024.obo.gz"),
    Pair("EDAM", "releases/edam-2019.owl.gz", "releases/edam-2026.owl.gz"),
    Pair("CL", "cl/cl-base-2019-08-12.obo.gz", "cl/cl-base-2022-12-15.obo.gz"),
    Pair("SO", "small/so/so-2015-11-24.obo.gz", "small/so/so-2024-11-18.obo.gz"),
    Pair("PATO", "small/pato/pato-2015-11-18.obo.gz", "small/pato/pato-base-2025-05-14.obo.gz"),
)
GO = Pair("GO", "go/go-2013-07-13.obo.gz", "go/go-2015-07-11.obo.gz")
"""Not among the eleven whose mean is reported."""
PUBLISHED = tuple(
    Pair(name, f"placement/{name.lower()}/base.obo.gz", f"placement/{name.lower()}/later.obo.gz")
    for name in ("Food", "MeSH", "Verb", "ENVO")
)
"""The sets on which other systems were measured. Nothing is learnt from them, or tuned on them."""
