"""Writes names and texts the way that one file does: with its prefixes, or without."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

from owlembed.logic.terms import XSD, Compound

_LOCAL_NAME = re.compile(r"[^\W\d][\w-]*")
_PLAIN_ENDING = re.compile(r"[\w-]+")


def _stems(iri: str) -> Iterator[str]:
    """The beginnings that an IRI shares with its kin, the longest first: `.../obo/GO_`, then `.../obo/`."""
    namespace = max(iri.rfind("#"), iri.rfind("/"), iri.rfind(":")) + 1
    if (underscore := iri.rfind("_") + 1) > namespace:
        yield iri[:underscore]
    yield iri[:namespace]


def bracketed(iri: str) -> str:
    return iri if iri.startswith("_:") else f"<{iri}>"


class Spelling:
    """A name that the file has is spelt as it mostly is there, and a new name like its kin."""

    def __init__(
        self,
        tokens: Mapping[str, int],
        resolve: Callable[[str], str],
        prefixes: Mapping[str, str],
        in_full: Callable[[str], str] = bracketed,
    ) -> None:
        """`tokens` counts the file's names and texts. `resolve` raises ValueError for what is no name."""
        self._prefixes, self._in_full = prefixes, in_full
        self._known: dict[str, str] = {}
        self._patterns: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        typed = 0
        for token, count in sorted(tokens.items(), key=lambda pair: pair[1]):
            if token.startswith('"'):
                if token.endswith('"'):
                    typed -= count
                elif token.endswith((":string", "#string>")):
                    typed += count
                continue
            try:
                iri = resolve(token)
            except ValueError:
                continue
            self._known[iri] = token
            for stem in _stems(iri):
                before, found, after = token.rpartition(iri[len(stem) :] or token + " ")
                if found and after in ("", ">", '"', "'"):
                    self._patterns[stem][before, after] += count
        self.types_strings = typed > 0
        """Whether a plain text gets `^^xsd:string`."""

    def name(self, iri: str) -> str:
        if iri in self._known:
            return self._known[iri]
        for stem in _stems(iri):
            ending = iri[len(stem) :]
            safe = _PLAIN_ENDING if stem.endswith("_") else _LOCAL_NAME
            if stem in self._patterns and safe.fullmatch(ending):
                before, after = self._patterns[stem].most_common(1)[0][0]
                return before + ending + after
        for prefix, namespace in sorted(self._prefixes.items(), key=lambda pair: -len(pair[1])):
            if iri.startswith(namespace) and _LOCAL_NAME.fullmatch(iri, len(namespace)):
                return f"{prefix}:{iri[len(namespace) :]}"
        return self._in_full(iri)

    def literal(self, value: Compound, *, escape_lines: bool = False) -> str:
        """For functional syntax, Manchester syntax and, with `escape_lines`, Turtle."""
        _, text, tag = value
        text = text.replace("\\", "\\\\").replace('"', '\\"')
        if escape_lines:
            text = text.replace("\n", "\\n").replace("\r", "\\r")
        if not tag and self.types_strings:
            tag = XSD + "string"
        if tag and not tag.startswith("@"):
            tag = "^^" + self.name(tag)
        return f'"{text}"{tag}'
