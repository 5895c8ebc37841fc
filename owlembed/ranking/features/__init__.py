"""Describes each candidate X ⊑ Y or X ⊑ ∃r.Y by numbers that depend on that candidate alone.

Each module is one group. Its `features(subjects, triples)` yields each feature's name, with a number for
each triple. `triples.subjects` are rows of `subjects`, and no triple is repeated.

Saved rankers name the groups and the features that they read, so a feature's meaning must never change.
"""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

Features = Iterator[tuple[str, NDArray[Any]]]
