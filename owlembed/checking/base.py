"""Opens the version that an edit started from: a file, or a git revision with the imports that it had."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from owlembed.ontology.loading import load
from owlembed.ontology.ontology import Ontology, related
from owlembed.owl.catalog import CATALOG, catalog_text, read_catalog
from owlembed.support.errors import MissingImportError, ReadError
from owlembed.support.files import StrPath, write_text

GIT = "git:"
_SUFFIXES = (".owl", ".ofn", ".owx", ".omn", ".obo", ".ttl", ".rdf", ".nt", ".xml", ".json", ".jsonld")


def open_base(ontology: Ontology, base: Ontology | StrPath) -> Ontology:
    """The base, read with the ontology's own options. Raises ReadError if it is another ontology."""
    if isinstance(base, Ontology):
        found, name = base, str(base.path)
    elif (name := os.fspath(base)).startswith(GIT):
        found = _from_git(ontology, name.removeprefix(GIT))
    else:
        found = _from_file(ontology, Path(name))
    if not related(set(found.own_classes), set(ontology.own_classes)):
        shared = len(found.own_classes & ontology.own_classes)
        raise ReadError(
            f"the base {name} is another ontology, not a version of {ontology.path}: {shared:,} of its "
            f"{len(found.own_classes):,} classes are among that one's {len(ontology.own_classes):,}"
        )
    return found


def _load_with(path: Path, like: Ontology, imports: dict[str, Path]) -> Ontology:
    """Read a file with these imports, and otherwise with the options of `like`."""
    with TemporaryDirectory() as folder:
        catalog = Path(folder) / CATALOG
        write_text(catalog, catalog_text(imports, catalog.parent))
        return load(path, **vars(replace(like.options, catalog=catalog)))


def _from_file(ontology: Ontology, path: Path) -> Ontology:
    if not path.exists():
        raise ReadError(f"the base {path} does not exist; give a file, or git:REF for a revision")
    try:
        return load(path, **vars(ontology.options))
    except MissingImportError:  # a copy that was saved away from its imports
        return _load_with(path, ontology, ontology.catalog)


def _git(folder: Path, *arguments: str, request: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], cwd=folder, input=request, capture_output=True)
    except FileNotFoundError:
        raise ReadError("a base of the form git:REF needs git, which is not installed") from None


class _Revision:
    """One commit's files, copied on request into a folder that stands for the top of the repository."""

    def __init__(self, inside: Path, reference: str, copies: Path) -> None:
        top = _git(inside, "rev-parse", "--show-toplevel")
        if top.returncode:
            said = top.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise ReadError(f"git:{reference} needs {inside} to be in a git repository; git says: {said}")
        self.top = Path(os.fsdecode(top.stdout.rstrip(b"\r\n"))).resolve()
        self.copies = copies / self.top.relative_to(self.top.anchor)
        self._outside = copies
        found = _git(inside, "rev-parse", "--verify", "--end-of-options", reference + "^{commit}")
        if found.returncode:
            raise ReadError(
                f"git:{reference}: unknown revision in {self.top}. In a shallow clone, fetch it first."
            )
        self.commit = found.stdout.decode().strip()

    def working_path(self, path: Path) -> Path:
        """Where a path that was worked out from a copy lies in the working tree."""
        if path.is_relative_to(self._outside):
            return self.top.anchor / path.relative_to(self._outside)
        return path

    def copy(self, path: Path) -> Path | None:
        """The copy of a file of the working tree; None if the commit lacks that file."""
        if not path.is_relative_to(self.top):
            return None
        name = path.relative_to(self.top)
        copy = self.copies / name
        if not copy.exists():
            request = os.fsencode(f"{self.commit}:{name.as_posix()}\n")
            answer = _git(self.top, "cat-file", "--batch", "--follow-symlinks", request=request).stdout
            header, _, content = answer.partition(b"\n")
            if header.split()[1:2] != [b"blob"]:
                return None
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content.removesuffix(b"\n"))
        return copy

    def copy_ontologies(self, folders: Iterable[Path]) -> None:
        """Copy what may be an import or a catalog, from these folders but not from those within them."""
        inside = [f"{folder}/" for folder in sorted(folders) if folder.is_relative_to(self.top)]
        listing = _git(self.top, "ls-tree", "-z", "--name-only", self.commit, "--", *inside).stdout
        for name in os.fsdecode(listing).split("\0"):
            if name.removesuffix(".gz").endswith(_SUFFIXES):
                self.copy(self.top / name)


def _imports_at(revision: _Revision, ontology: Ontology) -> dict[str, Path]:
    """The revision's catalog. Files that git does not hold, such as a mirror, are read where they are."""
    folder = ontology.path.resolve().parent
    catalog = (ontology.options.catalog or folder / CATALOG).resolve()
    folders = {folder, catalog.parent, *(d.path.resolve().parent for d in ontology.documents)}
    revision.copy_ontologies(folders)
    catalog = revision.copy(catalog) or catalog
    entries = read_catalog(catalog) if catalog.is_file() else {}
    files = {iri: revision.working_path(file) for iri, file in entries.items()}
    imports = {iri: revision.copy(file) or file for iri, file in files.items()}
    untracked = {iri: file for iri, file in ontology.catalog.items() if not revision.copy(file.resolve())}
    return untracked | imports


def _from_git(ontology: Ontology, reference: str) -> Ontology:
    path = ontology.path.resolve()
    with TemporaryDirectory() as folder:
        revision = _Revision(path.parent, reference, Path(folder).resolve())
        if not (copy := revision.copy(path)):
            raise ReadError(
                f"git:{reference} has no file {path.relative_to(revision.top)}. If it is new, leave out "
                "--base; if it was renamed, give a copy of the old file."
            )
        try:
            if not ontology.options.ignore_imports and ontology.documents[0].imports:
                return _load_with(copy, ontology, _imports_at(revision, ontology))
            try:
                return _load_with(copy, ontology, {})
            except MissingImportError:  # the edit took out the last import
                return _load_with(copy, ontology, _imports_at(revision, ontology))
        except ReadError as problem:
            message = str(problem).replace(f"{revision.copies}{os.sep}", f"git:{reference}:")
            raise type(problem)(message) from None
