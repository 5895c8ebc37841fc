"""Makes owlembed/placement/weights.safetensors from public ontologies. It needs `owlembed download` first.

    python -m benchmarks.placement_weights DATA

Each group of ontologies gets a panel of networks that learns from all the other groups.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

import owlembed
from benchmarks.placement_examples import (
    Examples,
    Lesson,
    Source,
    of_added_terms,
    of_held_out_classes,
    of_newest_classes,
)
from benchmarks.releases import GO, PAIRS
from owlembed.placement.definitions import propose_definitions
from owlembed.placement.network import SHIPPED, Network, Panel, Question, loss, rank, save_panels
from owlembed.text.encoder import Encoder, find_encoder

SINGLE_RELEASES = {
    "Uberon": "uberon/uberon-2015-04-23.obo.gz",
    "CCO": "industry/cco-merged.ttl.gz",
    "OEO": "industry/oeo/oeo.omn",
    "schema.org": "industry/schemaorg.owl.gz",
}
GROUPS = (
    ("ENVO", "EDAM", "TO", "OEO"),
    ("DOID", "MAxO", "SO", "GO"),
    ("CMO", "ECO", "PATO", "CCO"),
    ("CL", "XAO", "Uberon", "schema.org"),
)
"""Ontologies that share terms, as the three of anatomy do, are left out together."""


class Recipe(NamedTuple):
    width: int
    steps: int
    batch: int = 64
    rate: float = 6e-3
    decay: float = 0.05
    dropout: float = 0.1
    calibration: float = 0.3
    """The weight of each candidate's own log loss, beside that of the choice among them."""
    added: float = 1.0
    """This and the next four are the weights of the sources of examples."""
    by_label: float = 0.3
    newest: float = 1.0
    held_out: float = 0.7
    synonyms: float = 1.0


RECIPES = {
    Question.PARENT: Recipe(64, 1800, dropout=0.2, added=0.8, held_out=1.1),
    Question.RELATION: Recipe(48, 1000, dropout=0.15, calibration=1),
    Question.CHILD: Recipe(24, 300, calibration=1),
    Question.DUPLICATE: Recipe(32, 600, 128, calibration=1, by_label=1.5, held_out=0.5),
    Question.DEFINITION: Recipe(32, 500, calibration=1),
}


def lessons_of(name: str, data: Path, encoder: Encoder | None) -> Iterator[Lesson]:
    if name in SINGLE_RELEASES:
        ontology = owlembed.load(data / SINGLE_RELEASES[name])
        yield from of_newest_classes(ontology, encoder)
        yield from of_held_out_classes(ontology, None, encoder)
        return
    earlier, later = next(pair for pair in (*PAIRS, GO) if pair.name == name).load(data)
    yield from of_added_terms(earlier, later, encoder)
    if name != GO.name:  # it would take as long as all the others
        yield from of_newest_classes(earlier, encoder)
        yield from of_held_out_classes(later, earlier, encoder)


def definition_examples(lesson: Lesson, panel: Panel) -> Examples | None:
    if not (lesson.precedents.catalogue.definitions and Question.RELATION in lesson.examples):
        return None
    parents, relations = (
        rank([panel], question, lesson.examples[question].shortlist)
        for question in (Question.PARENT, Question.RELATION)
    )
    proposals = propose_definitions(lesson.comparison(), parents, relations)
    right = np.zeros_like(proposals.shortlist.valid)
    for request, (case, offered) in enumerate(zip(lesson.cases, proposals.definitions, strict=True)):
        right[request, : len(offered)] = [definition == case.definition for definition in offered]
    return Examples(proposals.shortlist, right)


def fit(
    examples: list[tuple[Examples, float]], features: list[str], recipe: Recipe, seed: int = 0
) -> Network:
    """Each request is drawn with the weight that its `Examples` have."""
    torch.manual_seed(seed)
    inputs = torch.cat([torch.from_numpy(some.shortlist.stacked(features)).half() for some, _ in examples])
    valid, links, right = (
        torch.from_numpy(np.concatenate(parts))
        for parts in zip(*((e.shortlist.valid, e.shortlist.links, e.right) for e, _ in examples), strict=True)
    )
    weights = torch.cat([torch.full((len(some.right),), weight) for some, weight in examples])
    network = Network(features, links.shape[1], recipe.width)
    usual = inputs[::7][valid[::7]].float()
    network.mean, network.scale = usual.mean(0), usual.std(0).clamp(min=0.2)
    optimizer = torch.optim.AdamW(network.parameters(), recipe.rate, weight_decay=recipe.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, recipe.rate, recipe.steps, pct_start=0.1, anneal_strategy="linear"
    )
    for batch in torch.multinomial(weights, recipe.steps * recipe.batch, True).view(recipe.steps, -1):
        kept = (torch.rand(len(batch), 1, len(features)) > recipe.dropout) / (1 - recipe.dropout)
        blurred = torch.addcmul(network.mean * (1 - kept), inputs[batch].float(), kept)
        optimizer.zero_grad()
        loss(network, blurred, valid[batch], links[batch], right[batch], recipe.calibration).backward()
        optimizer.step()
        schedule.step()
    return network


def weighted(found: dict[str, list[tuple[Lesson, Examples]]], recipe: Recipe) -> list[tuple[Examples, float]]:
    """A large ontology counts for more than a small one, but not in proportion."""
    examples = []
    for own in found.values():
        for lesson, some in own:
            alike = sum(len(other.right) for known, other in own if known.source == lesson.source)
            examples.append((some, getattr(recipe, lesson.source.name.lower()) / alike**0.6))
    return examples


def _either_way(lessons: list[Lesson]) -> list[Lesson]:
    """Each batch of cases once: in turn as it was read without the encoder, and with it."""
    plain = [lesson for lesson in lessons if not lesson.reading.vectors]
    encoded = [lesson for lesson in lessons if lesson.reading.vectors] or plain
    return [lesson for lesson in plain[::2] + encoded[1::2] if lesson.source != Source.BY_LABEL]


def teach(
    panel: Panel, question: Question, lessons: dict[str, list[Lesson]], recipe: Recipe, seed: int = 0
) -> None:
    if question == Question.DEFINITION:  # they are slow to propose, so each case is taught only once
        lessons = {name: _either_way(own) for name, own in lessons.items()}

    def examples_of(lesson: Lesson) -> Examples | None:
        return (
            definition_examples(lesson, panel)
            if question == Question.DEFINITION
            else lesson.examples.get(question)
        )

    found = {
        name: [(lesson, some) for lesson in own if (some := examples_of(lesson))]
        for name, own in lessons.items()
    }
    examples = weighted(found, recipe)
    features = sorted({name for some, _ in examples for name in some.shortlist.features})
    panel.networks[question] = fit(examples, features, recipe, seed)


def make_panels(lessons: dict[str, list[Lesson]]) -> list[Panel]:
    panels = []
    for group in GROUPS:
        others = {name: own for name, own in lessons.items() if name not in group}
        panel = Panel(
            sorted({lesson.precedents.catalogue.namespace for own in others.values() for lesson in own}), {}
        )
        for question, recipe in RECIPES.items():
            teach(panel, question, others, recipe)
        panels.append(panel)
    return panels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="see docs/results.md")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    options = parser.parse_args()
    encoder = find_encoder()
    if encoder is None:
        raise SystemExit("run `owlembed download` first")
    lessons = {}
    for name in sum(GROUPS, ()):
        print(name, flush=True)
        lessons[name] = list(lessons_of(name, options.data, None))
        if name != GO.name:
            lessons[name] += lessons_of(name, options.data, encoder)
    save_panels(make_panels(lessons), options.output)


if __name__ == "__main__":
    main()
