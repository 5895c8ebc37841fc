"""What a ranker is given: the candidates of some sources, described by some groups of features.

A source is a module of `ranking/sources/`, and a group one of `ranking/features/`. Each goes by its file's
name. A new model uses all that there are, and records them, so that it is never shown candidates unlike
those that it was trained on.
"""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from owlembed.support.errors import ModelError

_SOURCES, _FEATURES = "owlembed.ranking.sources", "owlembed.ranking.features"


class RankerInputs(NamedTuple):
    sources: tuple[str, ...]
    feature_groups: tuple[str, ...]

    @classmethod
    def current(cls) -> "RankerInputs":
        """All that this version has. The original ones come first, since a seed picks features by place."""
        return cls(
            sources=tuple(dict.fromkeys(ORIGINAL_INPUTS.sources + _modules(_SOURCES))),
            feature_groups=tuple(dict.fromkeys(ORIGINAL_INPUTS.feature_groups + _modules(_FEATURES))),
        )

    def check_known(self) -> None:
        for noun, names, package in (
            ("candidate source", self.sources, _SOURCES),
            ("feature group", self.feature_groups, _FEATURES),
        ):
            for name in names:
                if name not in _modules(package):
                    raise unknown_input(noun, name)

    def source_functions(self, question: str) -> list[Callable[..., Iterable[Any]]]:
        """The function of this name in each source that has one."""
        modules = (import_module(f"{_SOURCES}.{name}") for name in self.sources)
        return [getattr(module, question) for module in modules if hasattr(module, question)]

    def feature_functions(self) -> list[Callable[..., Iterable[Any]]]:
        return [import_module(f"{_FEATURES}.{name}").features for name in self.feature_groups]


ORIGINAL_INPUTS = RankerInputs(
    sources=(
        "children",
        "embedding",
        "logic",
        "mentions",
        "patterns",
        "shared_restrictions",
        "siblings",
        "similar_names",
    ),
    feature_groups=("form", "embedding", "words", "patterns", "hierarchy", "logic", "relation"),
)
"""Those of the models of formats 1 and 2, which did not record them."""


@cache
def _modules(package: str) -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(import_module(package).__path__)))


def unknown_input(noun: str, name: str) -> ModelError:
    return ModelError(
        f"the model uses the {noun} {name!r}, which this version of owlembed lacks; "
        "upgrade owlembed, or run `owlembed train` again"
    )
