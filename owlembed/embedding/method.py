"""What an embedding method supplies, and the registry of installed methods."""

from abc import ABC, abstractmethod
from importlib.metadata import entry_points

from torch import Tensor

from owlembed.embedding.boxes import Box
from owlembed.errors import UsageError

GROUP = "owlembed.methods"


class Method(ABC):
    """A geometry. The trainer owns the parameters: a row of 2d numbers for each concept and role."""

    @abstractmethod
    def boxes(self, rows: Tensor, points: Tensor) -> Box:
        """(n, 2d) parameters to n boxes. `points` (n,) marks the individuals."""

    @abstractmethod
    def both(self, first: Box, second: Box) -> Box:
        """C ⊓ D"""

    @abstractmethod
    def some(self, role: Box, filler: Box) -> Box:
        """∃r.C"""

    @abstractmethod
    def left(self, box: Box) -> Tensor:
        """(n, k) factors such that `left(C) @ right(D).T` scores C ⊑ D; higher is likelier."""

    @abstractmethod
    def right(self, box: Box) -> Tensor:
        """(n, k) factors of the right side."""

    @abstractmethod
    def violation(self, form: str, *parts: Box) -> Tensor:
        """(n,) losses for a normal form that is not ranked. `parts` are its columns, in order.

        A range has the box of ⊤ as a third part.
        """


def load_method(name: str) -> Method:
    installed = entry_points(group=GROUP)
    if name not in installed.names:
        raise UsageError(f"unknown method {name!r}; choose from {', '.join(sorted(installed.names))}")
    method: Method = installed[name].load()()
    return method
