"""Writes the review folder. Decisions are collected first, and files that were edited are kept."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from owlembed.changes import Finding
from owlembed.logic.terms import digest
from owlembed.ontology.ontology import Ontology, related
from owlembed.owl.catalog import CATALOG
from owlembed.review.briefing import Duplicates, brief
from owlembed.review.exports import EXPORTS
from owlembed.review.files import curators_files, is_named_as_ours
from owlembed.review.git import write_git_files
from owlembed.review.ledger import LEDGER, Ledger, is_ledger
from owlembed.review.manifest import COPIES, EARLIER, MANIFEST, OWL_FILE, SHEET, Listed, Manifest, checksum
from owlembed.review.new_terms import namesakes
from owlembed.review.page.document import PAGE, page_html
from owlembed.review.protege_writer import protege_files
from owlembed.review.records import Source
from owlembed.review.session import Review, open_review
from owlembed.review.sheet import sheet_rows, sheet_text
from owlembed.review.sources import has_its_subjects, recorded_source
from owlembed.review.swap import locked, recover, swap
from owlembed.review.workbook import WORKBOOK, workbook_bytes
from owlembed.suggestions.results import Suggestions
from owlembed.support.errors import OwlembedError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress


def _refuse_others_files(folder: Path) -> None:
    """In a folder with no manifest. A ledger shows that the rest is ours."""
    paths = [folder / MANIFEST]
    if not is_ledger(folder / LEDGER):
        paths += [folder / name for name in (CATALOG, LEDGER, PAGE, *EXPORTS)]
        paths += filter(is_named_as_ours, curators_files(folder))
    elif (folder / CATALOG).exists() and not (folder / OWL_FILE).exists():
        paths.append(folder / CATALOG)
    for path in paths:
        if path.exists():
            raise OwlembedError(
                f"{path} was not written by owlembed; move it, or choose another folder with -o"
            )


def _open_own(folder: Path, ontology: Ontology) -> Review:
    """Refuses a folder that holds decisions about another ontology."""
    source = recorded_source(folder)
    if source and not source.is_of(ontology, folder) and (folder / source.path).is_file():
        review = open_review(folder)
        if review.ledger.history and not related(review.ontology.entities["C"], ontology.entities["C"]):
            raise OwlembedError(
                f"{folder} holds decisions about another ontology, {review.ontology.path}; use another -o"
            )
        return review
    if not (source and source.is_of(ontology, folder)) and not has_its_subjects(
        Ledger(folder / LEDGER), ontology
    ):
        raise OwlembedError(f"{folder} holds decisions about another ontology; use another -o")
    return open_review(folder, ontology)


def prepare_folder(folder: Path, ontology: Ontology, progress: Progress = SILENT) -> Review | None:
    """Collect the folder's decisions. Refuse if writing would lose one, or a file that is not ours."""
    if folder.exists() and not folder.is_dir():
        raise OwlembedError(f"{folder} is a file; -o takes a folder")
    recover(folder)
    if not Manifest.read(folder):
        _refuse_others_files(folder)
        if not (folder / LEDGER).exists():
            return None
    review = _open_own(folder, ontology)
    if review.recorded:
        review.export()
    if collected := {entry.change for entry in review.recorded if entry.decision != entry.was}:
        progress.note(f"decisions collected into {folder / LEDGER}: {len(collected):,}")
    for note in review.notes:
        progress.note(note)
    if review.problems:
        raise OwlembedError(f"{folder} may hold decisions that cannot be read.\n{review.problems[0]}")
    if review.conflicts:
        raise OwlembedError(f"{folder} holds conflicting decisions; `owlembed review {folder}` shows them")
    return review


def _list_files(
    findings: Sequence[Finding],
    duplicates: Duplicates,
    ontology: Ontology,
    folder: Path,
    weak: bool,
    decisions: int,
) -> dict[str, bytes]:
    """By name within the folder. `decisions` is the number of lines in the ledger."""
    cells = sheet_rows(findings, ontology)
    rows = [
        Listed(
            finding,
            weak or not finding.weak,
            {name: str(row[name]) for name in ("subject", "object", "text")},
        )
        for finding, row in zip(findings, cells, strict=True)
    ]
    files = protege_files([row.finding for row in rows if row.in_owl], ontology, folder)
    files[SHEET] = sheet_text(cells).encode()
    briefings = brief(findings, ontology, duplicates)
    files[PAGE] = page_html(briefings, ontology).encode()
    files[WORKBOOK] = workbook_bytes(briefings)
    # The same list may be written again after decisions, and is then a new one to the ledger.
    list_id = digest(f"{checksum(files[OWL_FILE] + files[SHEET])} {decisions}")[:8]
    terms = {term for finding in findings for term in finding.change.new_terms}
    manifest = Manifest(
        Source.of(ontology, folder),
        list_id,
        {row.change.id: row for row in rows},
        {name: checksum(data) for name, data in files.items() if name != CATALOG},
        dict(sorted(namesakes(terms, ontology).items())),
    )
    return files | {MANIFEST: manifest.text().encode()}


def _to_set_aside(old: Review, new_ids: set[str], progress: Progress) -> tuple[list[str], dict[str, bytes]]:
    """The names of the old list's files, and the copies of them that go to `earlier/`.

    An edited file may hold more than decisions, and a list with rows still pending may be wanted again.
    """
    folder, manifest = old.folder, old.current.manifest
    names = [path.name for path in old.current.files]
    names += [
        name
        for name in manifest.checksums
        if name.startswith(f"{COPIES}/") and (folder / name).is_file() and ".." not in name
    ]
    kept = [name for name in names if not manifest.is_untouched(folder, name)]
    if dropped := sum(row.id not in new_ids for row in old.pending):
        kept += [name for name in (SHEET, MANIFEST) if (folder / name).is_file()]
        progress.note(
            f"the last list is now in {folder / EARLIER}; this one lacks {dropped:,} of its pending rows"
        )
    copies = {}
    for name in kept:
        data = (folder / name).read_bytes()
        copies[f"{EARLIER}/{manifest.list_id}-{checksum(data)[:4]}-{Path(name).name}"] = data
    return names, copies


def write_review(
    suggestions: Iterable[Finding],
    ontology: Ontology,
    folder: StrPath,
    *,
    weak: bool = False,
    progress: Progress = SILENT,
) -> Path:
    """Write the rows that the folder's ledger has not decided. Returns the path of suggestions.owl.

    Weak rows are in that file only with `weak`. An empty list leaves a pending one in place.
    """
    folder = Path(folder)
    if not Manifest.read(folder):
        prepare_folder(folder, ontology)  # before a lock is left in someone else's folder
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        old = prepare_folder(folder, ontology)
        ledger = old.ledger if old else Ledger(folder / LEDGER)
        rows: dict[str, Finding] = {}
        for finding in suggestions:
            if not ledger.state(finding.change).sides:
                rows.setdefault(finding.id, finding)
        if old and old.pending and not rows:
            progress.note(f"{folder} keeps its list, with {len(old.pending):,} pending rows")
            return folder / OWL_FILE
        duplicates = suggestions.terms if isinstance(suggestions, Suggestions) else {}
        files = _list_files(
            list(rows.values()), duplicates, ontology, folder, weak, len(list(ledger.entries()))
        )
        old_names, copies = _to_set_aside(old, set(rows), progress) if old else ([], {})
        for name in (*files, *old_names):
            ontology.refuse_to_overwrite(folder / name)
        swap(folder, files | copies, old_names)
        write_git_files(folder)
    return folder / OWL_FILE
