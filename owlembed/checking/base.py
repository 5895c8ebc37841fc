"""Opens the version that an edit started from: a file, or a git revision with the imports that it had."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from owlembed.ontology.loading import load
from owlembed.ontology.ontology import Ontology, related
from owlembed.owl.catalog import CATALOG, Catalog, catalog_text, catalogs_for
from owlembed.owl.files import read_document
from owlembed.owl.imports import ONTOLOGY_SUFFIX
from owlembed.support.errors import MissingImportError, ReadError, UsageError
from owlembed.support.files import StrPath, write_text

GIT = "git:"
Revisions = dict[str, Ontology]
"""The last base that was read from git, for one who checks the same file again and again."""


def open_base(ontology: Ontology, base: Ontology | StrPath, revisions: Revisions | None = None) -> Ontology:
    """The base, read with the ontology's own options. Raises ReadError if it is another ontology."""
    if isinstance(base, Ontology):
        found, name = base, str(base.path)
    elif (name := os.fspath(base)).startswith(GIT):
        found = _from_git(ontology, name.removeprefix(GIT), {} if revisions is None else revisions)
    else:
        found = _from_file(ontology, Path(name))
    if not related(set(found.own_classes), set(ontology.own_classes)):
        shared = len(found.own_classes & ontology.own_classes)
        raise ReadError(
            f"the base {name} is another ontology, not a version of {ontology.path}: {shared:,} of its "
            f"{len(found.own_classes):,} classes are among that one's {len(ontology.own_classes):,}"
        )
    return found


def _load(path: Path, like: Ontology, imports: dict[str, Path] | None = None) -> Ontology:
    """Read a file with the options of `like`, and with these imports in place of its catalog."""
    with TemporaryDirectory() as folder:
        options = like.options
        if imports is not None:
            options = replace(options, catalog=Path(folder) / CATALOG)
            write_text(Path(folder) / CATALOG, catalog_text(imports, Path(folder)))
        try:
            return load(path, **vars(options))
        except UsageError:  # the options name an import or a prefix that only the edit brings
            imported = {iri for d in (read_document(path), *like.documents[1:]) for iri in d.imports}
            skipped = tuple(imported.intersection(options.skip_imports))
            return load(path, **vars(replace(options, skip_imports=skipped, own=())))


def _from_file(ontology: Ontology, path: Path) -> Ontology:
    if not path.exists():
        raise ReadError(f"the base {path} does not exist; give a file, or git:REF for a revision")
    try:
        return _load(path, ontology)
    except MissingImportError:  # a copy that was saved away from its imports
        return _load(path, ontology, ontology.catalog)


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
        (self.copies / ".git").mkdir(parents=True)  # where the search for catalogs stops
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
            if ONTOLOGY_SUFFIX.search(name):
                self.copy(self.top / name)


def _imports_at(revision: _Revision, ontology: Ontology, root: Path) -> dict[str, Path]:
    """Where the revision has its imports. Files that git lacks, such as a mirror, are read where they are."""
    folder, named = ontology.path.resolve().parent, ontology.options.catalog
    folders = {folder, *(document.path.resolve().parent for document in ontology.documents)}
    revision.copy_ontologies(folders)
    if named:
        revision.copy_ontologies([named.resolve().parent])
        catalog = Catalog()
        catalog.read(revision.copy(named.resolve()) or named)
    else:
        for above in folder.parents:
            revision.copy(above / CATALOG)
        catalog = catalogs_for(root.parent)
    imports = {}
    for iri in {*catalog.entries, *ontology.catalog}:
        places = [revision.working_path(place) for place in catalog.places(iri)]
        if iri in ontology.catalog:
            places.append(ontology.catalog[iri].resolve())
        copies = filter(None, map(revision.copy, places))
        if file := next(copies, None) or next((place for place in places if place.is_file()), None):
            imports[iri] = file
    return imports


def _load_revision(revision: _Revision, ontology: Ontology, copy: Path) -> Ontology:
    if not ontology.documents[0].imports or ontology.options.ignore_imports:
        with suppress(MissingImportError):  # if the edit took out the last import
            return _load(copy, ontology, {})
    return _load(copy, ontology, _imports_at(revision, ontology, copy))


def _from_git(ontology: Ontology, reference: str, revisions: Revisions) -> Ontology:
    path = ontology.path.resolve()
    with TemporaryDirectory() as folder:
        revision = _Revision(path.parent, reference, Path(folder).resolve())
        key = repr((revision.commit, path, ontology.options, ontology.catalog))
        if key in revisions:
            return revisions[key]
        revisions.clear()
        if not (copy := revision.copy(path)):
            raise ReadError(
                f"git:{reference} has no file {path.relative_to(revision.top)}. If it is new, leave out "
                "--base; if it was renamed, give a copy of the old file."
            )
        try:
            base = _load_revision(revision, ontology, copy)
        except ReadError as problem:
            message = str(problem).replace(f"{revision.copies}{os.sep}", f"git:{reference}:")
            raise type(problem)(message) from None
        # An import that git lacks may change.
        if all(document.path.is_relative_to(revision.copies) for document in base.documents):
            revisions[key] = base
        return base
