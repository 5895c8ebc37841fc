"""The embedding methods, by name."""

from owlembed.embedding.method import Method
from owlembed.embedding.plugins import load_plugin


def load_method(name: str) -> type[Method]:
    return load_plugin(name, base=Method)
