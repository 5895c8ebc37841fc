"""Finds the installed methods. Only the one that is asked for is imported."""

from typing import TYPE_CHECKING

from owlembed.support.errors import ModelError, UsageError

if TYPE_CHECKING:
    from owlembed.embedding.method import Method

GROUP, DEFAULT_METHOD = "owlembed.methods", "transbox"
_PLUGINS = {"regions": ("elem", "emelpp", "elbe", "boxel", "box2el"), "graph": ("owl2vec", "cate")}


def installed_methods() -> list[str]:
    from importlib.metadata import entry_points  # slow to import, and `--help` does without it

    return sorted(entry_points(group=GROUP).names)


def load_method(name: str) -> type["Method"]:
    from importlib.metadata import entry_points

    for entry in entry_points(group=GROUP, name=name):
        from owlembed.embedding.method import Method

        try:
            method: type[Method] = entry.load()
            if not issubclass(method, Method):
                raise TypeError(f"{entry.value} is not a subclass of Method")
        except Exception as problem:
            raise ModelError(
                f"the method {name!r} is installed but broken ({type(problem).__name__}: {problem}); "
                f"reinstall {entry.dist.name if entry.dist else 'its plugin'}"
            ) from problem
        return method
    installed = installed_methods()
    missing = {plugin: names for plugin, names in _PLUGINS.items() if names[0] not in installed}
    wanted = {plugin: names for plugin, names in missing.items() if name.partition("-")[0] in names}
    hints = [
        f"`pip install ./plugins/{plugin}` in owlembed's source folder adds {', '.join(names)}"
        for plugin, names in (wanted or missing).items()
    ]
    problem_text = f"the method {name!r} is not installed" if wanted else f"unknown method {name!r}"
    raise UsageError(
        f"{problem_text}; choose from {', '.join(installed)}" + "\n" * bool(hints) + "; ".join(hints)
    )
