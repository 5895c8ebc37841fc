"""Saves an ontology in the syntax that was asked for, and checks that no axiom changes on the way."""

import gzip
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyoxigraph
from pyoxigraph import RdfFormat

from owlembed.logic.terms import AXIOM_SHAPES, LITERAL, RDF, Compound, functional, make
from owlembed.owl.completion import finish
from owlembed.owl.document import ANNOTATION, Notes
from owlembed.owl.files import document_of
from owlembed.owl.triples import Triple, as_rdf_states, ntriples, triples_of
from owlembed.owl.writer import Draft, without_notes
from owlembed.support.errors import OwlembedError, ReadError, UsageError
from owlembed.support.files import replacing
from owlembed.support.process import paused_gc
from owlembed.support.progress import SILENT, Progress

FUNCTIONAL, OWL_XML, RDF_XML, TURTLE = "functional syntax", "OWL/XML", "RDF/XML", "Turtle"
_FORMATS = {"rdfxml": RDF_XML, "owlxml": OWL_XML, "functional": FUNCTIONAL, "turtle": TURTLE}
_SUFFIXES = {"owl": RDF_XML, "rdf": RDF_XML, "xml": RDF_XML, "owx": OWL_XML, "ofn": FUNCTIONAL, "ttl": TURTLE}
_NOT_WRITTEN = {"obo", "omn", "json", "jsonld", "nt"}
_IRI_OR_STRING = re.compile(rb'<[^<>]*>|"((?:[^"\\]|\\.)*+)"')
_UNESCAPED = {b"\\n": b"\n", b"\\t": b"\t"}
_ADVICE = "write functional syntax (.ofn), which holds everything"


def syntax_for(path: Path, format: str | None = None) -> str:
    """The syntax that `format` names, or else the path's suffix. Without either it is functional."""
    if format:
        name = re.sub(r"[\W_]", "", format.lower())
        if not (syntax := _FORMATS.get(name) or _SUFFIXES.get(name)):
            raise UsageError(f"unknown format {format!r}; choose from {', '.join(_FORMATS)}")
        return syntax
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    if suffix in _NOT_WRITTEN:
        raise UsageError(f"cannot write .{suffix} files; name the output .owl, .owx, .ofn or .ttl")
    return _SUFFIXES.get(suffix, FUNCTIONAL)


def default_name(stem: str, format: str | None) -> Path:
    """The file name that goes with a format."""
    syntax = syntax_for(Path(), format)
    return Path(stem + "." + next(suffix for suffix in _SUFFIXES if _SUFFIXES[suffix] == syntax))


def horned(draft: Draft) -> Any:
    """py-horned-owl's object. It gets no prefixes, as with them it writes OWL/XML that OWLAPI misreads."""
    import pyhornedowl

    try:
        return pyhornedowl.open_ontology_from_string(replace(draft, prefixes={}).text(), "ofn")
    except ValueError as problem:
        raise OwlembedError(f"py-horned-owl refuses the ontology: {str(problem)[:300]}") from None


def for_rdf(draft: Draft) -> Draft:
    return replace(draft, axioms=[same for axiom in draft.axioms for same in as_rdf_states(axiom)])


def rdf_bytes(triples: list[Triple], syntax: str, prefixes: dict[str, str]) -> bytes:
    prefixes = {name: iri for name, iri in prefixes.items() if not name.startswith("xml")}
    if syntax == RDF_XML:  # its writer declares rdf: itself, and takes no default namespace
        prefixes = {name: iri for name, iri in prefixes.items() if name and iri != RDF}
    try:
        parsed = pyoxigraph.parse(ntriples(triples), RdfFormat.N_TRIPLES, lenient=True)
        form = RdfFormat.RDF_XML if syntax == RDF_XML else RdfFormat.TURTLE
        data = pyoxigraph.serialize(parsed, format=form, prefixes=prefixes) or b""
    except (SyntaxError, ValueError, OSError) as problem:
        raise OwlembedError(f"{syntax} cannot hold this ontology ({problem}); {_ADVICE}") from None
    return data


def _serialized(draft: Draft, syntax: str) -> bytes:
    if syntax == OWL_XML:
        data: bytes = horned(draft).save_to_string("owx").encode()
    else:
        data = rdf_bytes(triples_of(draft), syntax, dict(draft.prefixes))
    if syntax == TURTLE:
        return _IRI_OR_STRING.sub(_with_plain_line_breaks, data)
    # Only a literal holds a carriage return, and an XML parser would drop it unless it is escaped.
    return data.replace(b"\r", b"&#13;")


def _with_plain_line_breaks(found: re.Match[bytes]) -> bytes:
    """OWLAPI's own Turtle parser reads an escaped line break or tab as a letter."""
    if not found[1] or b"\\" not in found[1]:
        return found[0]
    text = re.sub(rb"\\.", lambda escape: _UNESCAPED.get(escape[0], escape[0]), found[1])
    return b'"""' + text + b'"""'


def _masked(term: Any) -> Any:
    """The term without the names of its anonymous individuals, which each reading chooses anew."""
    if isinstance(term, str):
        return "_:" if term.startswith("_:") else term
    if isinstance(term, int) or term[0] == LITERAL:
        return term
    if term[0] == ANNOTATION:
        return (ANNOTATION, *sorted(map(_masked, term[1:-2]), key=repr), term[-2], _masked(term[-1]))
    return make(term[0], [_masked(argument) for argument in term[1:]])


def _comparable(statements: Iterable[tuple[Compound, Notes]]) -> set[tuple[Compound, Compound | None]]:
    """Each statement alone, and with each of its annotations."""
    found: set[tuple[Compound, Compound | None]] = set()
    for statement, notes in statements:
        statement = _masked(statement)
        found.update((statement, _masked(note)) for note in notes)
        found.add((statement, None))
    return found


def differences(draft: Draft, data: bytes, path: Path) -> tuple[list[str], list[str]]:
    """What `data` does not say as the draft does: the logical axioms, and the annotations."""
    document = document_of(data, path, whole=True)
    finish([document])
    meant = [(statement, notes) for notes, statement in map(without_notes, draft.axioms)]
    wanted = _comparable([*meant, *((note, ()) for note in draft.annotations)])
    found = _comparable(document.statements)
    logic = [axiom for axiom, note in wanted ^ found if note is None and axiom[0] in AXIOM_SHAPES]
    lost = [note or statement for statement, note in wanted - found if statement[0] != "Declaration" or note]
    annotations = [statement for statement in lost if statement[0] not in AXIOM_SHAPES]
    return sorted(map(functional, logic)), sorted(map(functional, annotations))


def save(draft: Draft, path: Path, format: str | None = None, progress: Progress = SILENT) -> None:
    """Raises OwlembedError, and writes nothing, if the syntax would alter a logical axiom."""
    syntax = syntax_for(path, format)
    progress.step(f"Writing {path.name}")
    with paused_gc():
        data = draft.text().encode() if syntax == FUNCTIONAL else _checked(draft, syntax, path, progress)
    with replacing(path) as temporary:
        temporary.write_bytes(gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data)


def _checked(draft: Draft, syntax: str, path: Path, progress: Progress) -> bytes:
    """Functional syntax needs no such check: it is the notation of the axioms themselves."""
    if syntax != OWL_XML:
        draft = for_rdf(draft)
    data = _serialized(draft, syntax)
    progress.step(f"Checking {path.name}")
    try:
        logic, annotations = differences(draft, data, path)
    except ReadError as problem:
        raise OwlembedError(f"{syntax} cannot hold this ontology ({problem}); {_ADVICE}") from None
    if logic:
        raise OwlembedError(
            f"{syntax} would alter logical axioms ({len(logic):,}), such as {logic[0][:300]}; {_ADVICE}"
        )
    if annotations:
        progress.note(
            f"{syntax} does not keep some annotations as they are ({len(annotations):,}), "
            f"such as {annotations[0][:300]}"
        )
    return data
