"""An ontology's classes as precedents: how each is worded, and what its wording says of where it stands."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from owlembed.logic.normal import Ints
from owlembed.placement.catalogue import Catalogue, Wording
from owlembed.placement.cues import count_cues
from owlembed.placement.patterns import Patterns
from owlembed.placement.reader import Parsed, Reader, Reading, encode
from owlembed.placement.variants import Variants
from owlembed.ranking.sparse import Floats, Mask, averaging, canonical, cells, dot, sizes
from owlembed.support.progress import SILENT, Progress
from owlembed.text.encoder import Encoder
from owlembed.text.language import FUNCTION_WORDS, denied_roots, roots


class Tally:
    """How often each of some hashes occurs."""

    def __init__(self, hashes: Ints) -> None:
        self._sorted = np.sort(hashes)

    def __call__(self, hashes: Ints) -> Ints:
        return np.searchsorted(self._sorted, hashes, side="right") - np.searchsorted(self._sorted, hashes)


def root_hash(word: str) -> int:
    """A set of words is hashed to the sum of these. All numbers count as one word."""
    return zlib.crc32(b"0" if word.isdigit() else word.encode())


def edit_hash(added: Ints, dropped: Ints) -> Ints:
    return added * 1_000_003 + dropped


class Precedents:
    def __init__(self, catalogue: Catalogue, encoder: Encoder | None, progress: Progress = SILENT) -> None:
        self.catalogue = catalogue
        vectors = encode(encoder, catalogue.wordings, progress)
        progress.step("Indexing names and definitions")
        parsed = list(map(Parsed.of, catalogue.wordings))
        self.reader = Reader(parsed, vectors)
        self.reading = reading = self.reader.read(parsed, vectors, np.arange(catalogue.size))
        self.columns = {name: canonical(rows.T) for name, rows in reading.views.items()}
        """Each view, as tokens x N."""
        self.has_definition = np.array([bool(term.definition) for term in parsed])
        self.label_lengths = np.array([len(term.label) for term in parsed])
        self.name_roots = canonical(self.reader.roots.has([term.name_roots for term in parsed]).T)
        """roots x N"""

        self.namers = {cue: canonical(classes.T) for cue, classes in self.reading.named.items()}
        self.habits = self._habits()
        """For each class, 1 where its parents follow a habit: that one is its genus, and so on."""
        self._count_edits()
        self.initials = defaultdict[str, list[int]](list)
        for cls, term in enumerate(parsed):
            if len(term.label) > 1:
                self.initials["".join(word[0] for word in term.label if word not in FUNCTION_WORDS)].append(
                    cls
                )
        self.patterns = Patterns(catalogue, parsed)
        self.variants = Variants(parsed)
        self.cues = count_cues(catalogue, reading)

    def read(self, wordings: Sequence[Wording], selves: Ints, encoder: Encoder | None) -> Reading:
        return self.reader.read(list(map(Parsed.of, wordings)), encode(encoder, wordings), selves)

    def _habits(self) -> dict[str, Floats]:
        catalogue, everyone = self.catalogue, np.arange(self.catalogue.size)
        habits: dict[str, Floats | Mask] = {}
        for cue, classes in self.reading.named.items():
            habits[f"has {cue}"] = sizes(classes) > 0
            habits[f"{cue} is parent"] = dot(classes, everyone, catalogue.parents, everyone) > 0
            habits[f"{cue} is ancestor"] = dot(classes, everyone, catalogue.ancestors, everyone) > 0
        labels = self.reading.views["letters"]
        habits["parent is alike"] = dot(
            labels, everyone, canonical(averaging(catalogue.parents) @ labels), everyone
        )
        habits["several parents"] = sizes(catalogue.parents) > 1
        habits["has definition"] = self.has_definition
        habits["has relations"] = sizes(catalogue.restrictions) > 0
        habits["is defined"] = np.isin(everyone, list(catalogue.definitions))
        return {name: values.astype(np.float32) for name, values in habits.items()}

    def _count_edits(self) -> None:
        """Which words a child's label adds to its parent's, and which it drops."""
        labels = [roots(term.label) for term in self.reading.parsed]
        self.root_hashes = np.array(list(map(root_hash, self.reader.roots.columns)), dtype=np.float64)
        self.label_roots = self.reader.roots.has(labels)
        affirmed = [roots(term.label) - denied_roots(term.label) for term in self.reading.parsed]
        self.affirmed_roots = canonical(self.reader.roots.has(affirmed).T)
        self.label_hashes = (self.label_roots @ self.root_hashes).astype(np.int64)
        children, parents = cells(self.catalogue.parents)
        common = self.label_roots[children] * self.label_roots[parents]
        shared = (common @ self.root_hashes).astype(np.int64)
        added, dropped = self.label_hashes[children] - shared, self.label_hashes[parents] - shared
        self.added, self.dropped, self.edits = Tally(added), Tally(dropped), Tally(edit_hash(added, dropped))
        kept, offered = common.sum(axis=0), self.label_roots[parents].sum(axis=0)
        self.drop_costs = -np.log((offered - kept + 1) / (offered + 2)).astype(np.float32)
        """For each root, how unusual it is for a child's label to lack it when its parent's has it."""
