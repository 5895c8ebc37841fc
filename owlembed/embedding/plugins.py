"""Finds the installed methods by their entry points. Only the one that is asked for is imported."""

from typing import Any

from owlembed.support.errors import ModelError, UsageError

GROUP, DEFAULT_METHOD = "owlembed.methods", "transbox"
_OUR_PLUGINS = {"regions": ("elem", "emelpp", "elbe", "boxel", "box2el"), "graph": ("owl2vec", "cate")}


def _entry_points() -> Any:
    from importlib.metadata import entry_points  # slow to import, and `--help` does without it

    return entry_points(group=GROUP)


def installed_methods() -> list[str]:
    return sorted(_entry_points().names)


def load_plugin(name: str, base: type = object) -> Any:
    """The class that is registered under this name, which must be a subclass of `base`."""
    for entry in _entry_points().select(name=name):
        try:
            loaded = entry.load()
            if not issubclass(loaded, base):
                raise TypeError(f"{entry.value} is not a subclass of {base.__name__}")
        except Exception as problem:
            raise ModelError(
                f"the method {name!r} is installed but broken ({type(problem).__name__}: {problem}); "
                f"reinstall {entry.dist.name if entry.dist else 'its plugin'}"
            ) from problem
        return loaded
    raise _not_installed(name)


def _not_installed(name: str) -> UsageError:
    installed = installed_methods()
    missing = {plugin: names for plugin, names in _OUR_PLUGINS.items() if names[0] not in installed}
    wanted = {plugin: names for plugin, names in missing.items() if name.partition("-")[0] in names}
    problem = f"the method {name!r} is not installed" if wanted else f"unknown method {name!r}"
    message = f"{problem}; choose from {', '.join(installed)}"
    if missing:
        message += "\n" + "; ".join(
            f"`pip install ./plugins/{plugin}` in owlembed's source folder adds {', '.join(names)}"
            for plugin, names in (wanted or missing).items()
        )
    return UsageError(message)
