"""The second reader: asks an entailment model whether a class's wording implies a candidate's."""

import re

import numpy as np

from owlembed.gaps.measures import Measures
from owlembed.placement.catalogue import Wording
from owlembed.support.progress import Progress
from owlembed.text.entailment import Entailment
from owlembed.text.language import spaced

_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}\.)\s+(?=[A-Z])")
_MOST_WORDS, _MOST_ODDS = 45, 6.0
IMPLIED, CONTRADICTED = "reader: implied", "reader: contradicted"


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text.strip())


def _described(wording: Wording) -> str:
    first = sentences(wording.definition)[0].replace("_", " ").split()[:_MOST_WORDS]
    return " ".join([f"This is a {spaced(wording.label)}.", *first])


def question(subject: Wording, role: str | None, target: Wording) -> tuple[str, str]:
    """The premise and the hypothesis. `role` is a property's label, or None for a superclass."""
    if role is None:
        return _described(subject), _described(target)
    role = spaced(role).lower()
    starts_with_verb = role.partition(" ")[0].endswith("s")  # 'has part', but not 'part of'
    return _described(subject), f"It {role if starts_with_verb else 'is ' + role} {spaced(target.label)}."


def read(model: Entailment, questions: list[tuple[str, str]], progress: Progress) -> Measures:
    """The log-odds of each verdict, scaled to lie from -1 to 1."""
    implied, neither, contradicted = model.verdicts(questions, progress).T
    odds = {
        IMPLIED: implied - np.logaddexp(neither, contradicted),
        CONTRADICTED: contradicted - np.logaddexp(neither, implied),
    }
    return {name: values.clip(-_MOST_ODDS, _MOST_ODDS) / _MOST_ODDS for name, values in odds.items()}
