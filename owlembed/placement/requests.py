"""Requests for new terms, one at a time or from a sheet."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from owlembed.changes import NewTerm
from owlembed.owl.names import one_line, quoted
from owlembed.support.errors import ReadError, UsageError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress
from owlembed.support.tables import read_table
from owlembed.text.language import stems

_COLUMNS = ("definition", "synonyms", "parent", "source")
_ALIASES = {"synonym": "synonyms", "parents": "parent"}


@dataclass(frozen=True)
class TermRequest:
    term: NewTerm
    parents: tuple[str, ...] = ()
    """The requester's guesses, each a label, a CURIE or an IRI."""

    @classmethod
    def of(
        cls,
        label: str,
        definition: str = "",
        synonyms: Iterable[str] = (),
        parent: str = "",
        source: str = "",
    ) -> "TermRequest":
        """`parent` may hold several guesses, with | between them."""
        label = one_line(label)
        if not any(word.isalnum() for word in stems(label)):
            raise UsageError("the new term's label has no words")
        names = _distinct([synonyms] if isinstance(synonyms, str) else synonyms)
        term = NewTerm.requested(
            label, one_line(definition), (name for name in names if name != label), one_line(source)
        )
        return cls(term, _distinct(parent.split("|")))


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, texts))))


def merged(requests: Iterable[TermRequest], progress: Progress = SILENT) -> list[TermRequest]:
    """Requests with the same label and definition become one, with all synonyms, guesses and sources."""
    found: dict[str, TermRequest] = {}
    for request in requests:
        term, first = request.term, found.get(request.term.iri)
        if first:
            progress.note(f"{quoted(term.label)} is requested twice, and is placed once")
            synonyms, sources = (
                _distinct(first.term.synonyms + term.synonyms),
                _distinct([first.term.source, term.source]),
            )
            request = TermRequest(
                replace(term, synonyms=synonyms, source="|".join(sources)),
                _distinct(first.parents + request.parents),
            )
        found[term.iri] = request
    return list(found.values())


def read_requests(path: StrPath, progress: Progress = SILENT) -> list[TermRequest]:
    """From TSV, CSV or xlsx. A row that cannot be used is named in a note, and left out."""
    requests = []
    for place, cells in read_table(Path(path), ["label"], _COLUMNS, aliases=_ALIASES).rows:
        definition, synonyms, parent, source = (cells.get(column, "") for column in _COLUMNS)
        try:
            requests.append(TermRequest.of(cells["label"], definition, synonyms.split("|"), parent, source))
        except UsageError as problem:
            progress.note(f"{place} is left out: {problem}")
    if not requests:
        raise ReadError(f"{path} has no row with a label")
    return requests
