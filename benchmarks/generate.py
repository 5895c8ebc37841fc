"""Makes up an OBO ontology of any size that is built as the large biomedical ones are.

A hierarchy of things gives the vocabulary. Most classes are composed from it by naming patterns, many of them
with a logical definition, so that the hierarchy of things is mirrored, with gaps, in theirs.
"""

import random
import sys
from itertools import product
from pathlib import Path

SYLLABLES = [a + b + c for a, b, c in product("bcdfghklmnprstvz", "aeiou", ["", "l", "n", "r", "s"])]
PATTERNS = {
    "{} development": "results_in",
    "{} transport": "has_input",
    "{} binding": "has_input",
    "{} metabolic process": "has_input",
    "{} biosynthetic process": "has_output",
}
RELATIONS = """
[Typedef]\nid: part_of\nname: part of\nis_transitive: true\n
[Typedef]\nid: regulates\nname: regulates\ntransitive_over: part_of\n
[Typedef]\nid: positively_regulates\nname: positively regulates\nis_a: regulates\n
[Typedef]\nid: negatively_regulates\nname: negatively regulates\nis_a: regulates\n
[Typedef]\nid: results_in\nname: results in\n
[Typedef]\nid: has_input\nname: has input\n
[Typedef]\nid: has_output\nname: has output\n
"""


class Maker:
    def __init__(self, size: int, seed: int) -> None:
        self.size, self.random = size, random.Random(seed)
        self.words = ["".join(self.random.choices(SYLLABLES, k=3)) for _ in range(size // 3)]
        self.names: list[str] = []
        self.parents: list[list[int]] = []
        self.stanzas: list[str] = []

    def word(self) -> str:
        return self.words[int(len(self.words) * self.random.random() ** 3)]  # a few are common

    def add(self, name: str, parents: list[int], lines: list[str]) -> int:
        number, above = len(self.names), self.names[parents[0]] if parents else "thing"
        text = " ".join(self.word() for _ in range(self.random.randint(6, 24)))
        lines = [f'def: "Any {above} of which {text}." []', *(f"is_a: GEN:{p:07}" for p in parents), *lines]
        lines += [f'synonym: "{self.word()} {name.split()[-1]}" EXACT []'] * self.random.randint(0, 1)
        self.stanzas.append("\n".join(["[Term]", f"id: GEN:{number:07}", f"name: {name}", *lines, ""]))
        self.names.append(name)
        self.parents.append(parents)
        return number

    def things(self, count: int) -> range:
        """Each hangs under a random earlier one, which gives a depth of about ten."""
        chance, taken = self.random.random, set()
        for number in range(count):
            parents = [self.random.randrange(number)] if number else []
            if parents and chance() < 0.2:
                parents += {self.random.randrange(int(number**0.5) + 1)} - set(parents) - {number}
            base = (
                self.names[parents[0]].split()[-self.random.randint(1, 3) :]
                if parents and chance() < 0.7
                else []
            )
            whole = (
                [f"relationship: part_of GEN:{self.random.randrange(number):07}"]
                if number and chance() < 0.1
                else []
            )
            while (name := " ".join([self.word(), *base])) in taken:
                base = [self.word(), *base]
            taken.add(name)
            self.add(name, parents, whole)
        return range(count)

    def compose(self, fillers: list[int], pattern: str, role: str, share: float) -> list[int]:
        genus, nearest, made = self.add(pattern.format("").strip(), [], []), {}, []
        for filler in fillers:
            above = sorted({nearest[p] for p in self.parents[filler] if p in nearest})
            if len(self.names) < self.size and self.random.random() < share:
                defined = self.random.random() < 0.3
                lines = [f"intersection_of: GEN:{genus:07}"] * defined
                lines += [f"{'intersection_of' if defined else 'relationship'}: {role} GEN:{filler:07}"]
                stated = [parent for parent in above if self.random.random() < 0.97]
                nearest[filler] = self.add(pattern.format(self.names[filler]), stated or [genus], lines)
                made.append(nearest[filler])
            elif above:
                nearest[filler] = above[0]
        return made


def generate(path: Path, size: int, seed: int = 0) -> Path:
    maker = Maker(size, seed)
    things = list(maker.things(size * 2 // 5))
    processes = [c for pattern, role in PATTERNS.items() for c in maker.compose(things, pattern, role, 0.2)]
    for way in ("", "positive ", "negative "):
        maker.compose(processes, way + "regulation of {}", way.replace(" ", "ly_") + "regulates", 0.17)
    path.write_text("format-version: 1.2\nontology: gen\n\n" + "\n".join(maker.stanzas) + RELATIONS)
    return path


if __name__ == "__main__":
    generate(Path(sys.argv[1]), int(sys.argv[2]))
