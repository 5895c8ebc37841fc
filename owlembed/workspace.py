"""One ontology with its model, its decisions and a lock: what every front end calls.

What is slow to import, such as torch and openpyxl, is imported by the methods that need it.
"""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from owlembed.changes import UNDECIDED, Decided, Finding
from owlembed.logic.reasoner import Verdict
from owlembed.logic.terms import Compound
from owlembed.ontology.hermit import harmless_axioms, hermit_command
from owlembed.ontology.loading import load
from owlembed.ontology.notes import note_faults, note_losses, note_warnings
from owlembed.ontology.ontology import Ontology, file_stem
from owlembed.ontology.project import NO_PROJECT, find_project
from owlembed.owl.catalog import CATALOG
from owlembed.placement.parts import hand_over
from owlembed.placement.requests import TermRequest
from owlembed.review.history import gather, nearby_folders
from owlembed.review.ledger import LEDGER
from owlembed.review.session import Review, open_review
from owlembed.suggestions.request import Request
from owlembed.suggestions.results import Suggestions
from owlembed.support.errors import UsageError
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress
from owlembed.support.watch import Watch

if TYPE_CHECKING:
    from owlembed.checking.report import Report
    from owlembed.gaps.suggester import Suggester
    from owlembed.model.model import Model
    from owlembed.placement.placer import Match, Placer
    from owlembed.review.apply import Applied


def default_review_folder(source: Path) -> Path:
    return Path(f"{file_stem(source)}.review")


def _paths(given: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]


class Workspace:
    """Its methods may be called from several threads, which take turns.

    A `source` that is a path is read again whenever its files have changed. An `Ontology` is taken as it is.
    `model` is a `Model` or its folder, and `review` the review folder; both are by default named after the
    ontology, in the current folder. `decisions` are more review folders that count, and `nearby` adds the
    ontology's others. Without `save_model`, a model is trained or updated only in memory. `reading` are
    keywords of `load`.
    """

    def __init__(
        self,
        source: StrPath | Ontology,
        *,
        model: "StrPath | Model | None" = None,
        review: StrPath | None = None,
        decisions: StrPath | Iterable[StrPath] = (),
        nearby: bool = True,
        device: str = "auto",
        save_model: bool = True,
        text: bool | str = True,
        progress: Progress = SILENT,
        **reading: Any,
    ) -> None:
        self.progress = progress
        self._lock = threading.RLock()
        self._review = Path(review) if review else None
        self._other_folders, self._nearby, self._device = _paths(decisions), nearby, device
        self._model_folder = model if isinstance(model, str | PathLike) else None
        self._model = None if isinstance(model, str | PathLike) else model
        self._save_model, self._text = save_model, text
        self._placer: Placer | None = None
        self._model_is_given = self._model is not None
        self._ontology_files, self._decision_files = Watch(), Watch()
        self._decided: Decided | None = None
        self._suggester: Suggester | None = None
        self._revisions: dict[str, Ontology] = {}
        self._faults_noted = False
        if isinstance(source, Ontology):
            self._project, self._ontology = NO_PROJECT, source
        else:
            self._project = find_project(Path(source))
            self._source, self._reading = Path(source), self._project.load_keywords() | reading
            self._read([self._source])
        self._model_is_current = True

    def _read(self, known_files: Iterable[Path]) -> None:
        """The files are watched from before they are read, so an edit meanwhile is not missed."""
        watch = Watch(known_files)
        self.progress.step(f"Reading {self._source.name}")
        self._ontology = ontology = load(self._source, **self._reading)
        note_warnings(ontology, self.progress)
        watch.add(document.path for document in ontology.documents)
        watch.add(folder / CATALOG for folder in self._source.resolve().parents)
        if ontology.options.catalog:
            watch.add([ontology.options.catalog])
        self._ontology_files = watch
        self._decided, self._faults_noted, self._model_is_current = None, False, False

    @contextmanager
    def using(self) -> Iterator[Ontology]:
        """The ontology as its files have it now, for this thread alone until the block ends."""
        with self._lock:
            if self._ontology_files.changed():
                earlier = self._ontology
                self._read(self._ontology_files.paths)
                hand_over(earlier, self._ontology)
            yield self._ontology

    @property
    def ontology(self) -> Ontology:
        """As its files have it now. With several threads, reason with it only inside `using`."""
        with self.using() as ontology:
            return ontology

    @property
    def review_folder(self) -> Path:
        return self._review or default_review_folder(self._ontology.path)

    @property
    def model(self) -> "Model":
        """It is trained or updated if need be, and saved unless it was given as an object."""
        with self.using() as ontology:
            return self._current_model(ontology)

    def _current_model(self, ontology: Ontology) -> "Model":
        from owlembed.model.update import current_model, update

        if self._model is not None and self._model_is_current:
            return self._model
        if self._model is not None and (self._model_is_given or not self._save_model):
            self._model = update(self._model, ontology, self.progress)
        else:
            self._model = current_model(
                ontology,
                self._model_folder,
                settings=self._project.training_settings(),
                save=self._save_model,
                device=self._device,
                progress=self.progress,
            )
        self._model_is_current = True
        return self._model

    @property
    def decided(self) -> Decided:
        """What the curators have said in all review folders that count, collected or not."""
        with self.using() as ontology:
            return self._current_decisions(ontology)

    def _current_decisions(self, ontology: Ontology) -> Decided:
        own = self.review_folder
        folders = [own] if (self._review or self._nearby) and (own / LEDGER).is_file() else []
        if self._nearby:
            folders += nearby_folders(ontology, self._review, self.progress)
        folders += self._other_folders
        if not folders:
            return UNDECIDED
        places = {folder.parent if folder.is_file() else folder for folder in folders}
        files = {path for place in places for path in place.glob("[!.]*") if path.is_file()}
        if self._decided is None or files != self._decision_files.paths or self._decision_files.changed():
            watch = Watch(files)
            self._decided = gather(ontology, folders, self.progress)
            self._decision_files = watch
        return self._decided

    def _current_suggester(self, ontology: Ontology, decided: Decided) -> "Suggester":
        from owlembed.gaps.suggester import Suggester

        model, kept = self._current_model(ontology), self._suggester
        if (
            kept is None
            or kept.ontology is not ontology
            or kept.model is not model
            or kept.decided != decided
        ):
            kept = self._suggester = Suggester(
                ontology, model, decided, text=bool(self._text), device=self._device
            )
        return kept

    def _note_faults(self, ontology: Ontology) -> None:
        if not self._faults_noted and self.progress is not SILENT:
            note_losses(ontology, self.progress)
            note_faults(ontology, self.progress)
            self._faults_noted = True

    def judge(self, axiom: str | Compound) -> Verdict:
        """What adding the axiom would do."""
        with self.using() as ontology:
            return ontology.check(axiom)

    def explain(self, axiom: str | Compound) -> list[Compound] | None:
        """The stated axioms from which it follows; None if it does not."""
        with self.using() as ontology:
            return ontology.explain(axiom)

    def suggest(
        self,
        query: str | None = None,
        *,
        new_term: str | None = None,
        definition: str = "",
        synonyms: Iterable[str] = (),
        kinds: Iterable[str] = (),
        top: int = 20,
        under: Iterable[str] = (),
        relations: Iterable[str] = (),
        pattern: str | None = None,
        hermit: bool = False,
    ) -> Suggestions:
        """Rank candidate axioms: the answers to a query, the place of a new term, or else all gaps."""
        if new_term is not None:
            if query is not None:
                raise UsageError("give a query or a new term, not both")
            term = TermRequest.of(new_term, definition, synonyms)
            return self.place([term], kinds=kinds, top=top, hermit=hermit)
        if definition or synonyms:
            raise UsageError("a definition and synonyms go with a new term")
        with self.using() as ontology:
            request = Request.of(
                ontology,
                query=query,
                kinds=kinds,
                top=top,
                under=under,
                relations=relations,
                pattern=pattern,
            )
            if hermit:
                hermit_command()  # refuse now, if Java is missing
            decided = self._current_decisions(ontology)
            self._note_faults(ontology)
            if query is None:
                self.progress.note(ontology.own_terms.note)
            found = self._current_suggester(ontology, decided).answer(request, self.progress)
            return self._passed_by_hermit(found, ontology, decided) if hermit else found

    def _current_placer(self, ontology: Ontology) -> "Placer":
        from owlembed.placement.placer import Placer

        if self._placer is None or self._placer.ontology is not ontology:
            text = self._placer.encoder if self._placer and self._placer.encoder else self._text
            self._placer = Placer(ontology, text, device=self._device, progress=self.progress)
        return self._placer

    def place(
        self,
        requests: Iterable[TermRequest],
        *,
        kinds: Iterable[str] = (),
        top: int = 20,
        hermit: bool = False,
    ) -> Suggestions:
        """For each new term, its duplicates and its `top` best axioms. This needs no model."""
        with self.using() as ontology:
            wanted = Request.of(ontology, query=None, kinds=kinds, top=top)
            if hermit:
                hermit_command()  # refuse now, if Java is missing
            decided = self._current_decisions(ontology)
            self._note_faults(ontology)
            found = self._current_placer(ontology).place(
                list(requests), kinds=wanted.kinds, top=wanted.top, decided=decided, progress=self.progress
            )
            return self._passed_by_hermit(found, ontology, decided) if hermit else found

    def find(self, text: str, top: int = 10) -> "list[Match]":
        """The terms whose names or meaning are closest to a text."""
        with self.using() as ontology:
            return self._current_placer(ontology).search(text, top)

    def _passed_by_hermit(self, found: Suggestions, ontology: Ontology, decided: Decided) -> Suggestions:
        self.progress.step("Checking with HermiT")
        harmless = harmless_axioms(ontology, [row.axiom for row in found], decided.accepted)
        rows, ranks = [], Counter[str | None]()
        for row in found:
            if row.axiom in harmless:
                ranks[row.term] += 1
                rows.append(replace(row, rank=ranks[row.term]))
        self.progress.note(f"HermiT refuses {len(found) - len(rows):,} of {len(found):,} rows")
        return replace(found, rows=rows)

    def check(self, base: Ontology | StrPath | None = None, **options: Any) -> "Report":
        """Review the edit since `base`, which may be `git:REF`, or else audit the whole ontology."""
        from owlembed.checking.check import check

        with self.using() as ontology:
            decided = self._current_decisions(ontology)
            note_losses(ontology, self.progress)
            return check(
                ontology, base, decided=decided, progress=self.progress, revisions=self._revisions, **options
            )

    def prepare_review(self) -> None:
        """Collect the review folder's decisions, and refuse now if a list could not be written there."""
        from owlembed.review.folder import prepare_folder

        with self.using() as ontology:
            prepare_folder(self.review_folder, ontology, self.progress)

    def write_review(self, findings: Iterable[Finding], *, weak: bool = False) -> Path:
        """Write a list to the review folder. Returns the path of suggestions.owl."""
        from owlembed.review.folder import write_review

        with self.using() as ontology:
            return write_review(findings, ontology, self.review_folder, weak=weak, progress=self.progress)

    @contextmanager
    def reviewing(self, who: str | None = None) -> Iterator[Review]:
        """The review folder, with its decisions collected, for this thread alone until the block ends."""
        with self.using() as ontology:
            yield open_review(self.review_folder, ontology, who=who)

    def apply(self, **options: Any) -> "Applied":
        """Write the review folder's accepted changes into the ontology's files."""
        from owlembed.review.apply import apply

        with self.using() as ontology:
            return apply(self.review_folder, ontology, progress=self.progress, **options)


def _once(
    ontology: Ontology,
    decisions: StrPath | Iterable[StrPath] | None,
    progress: Progress,
    **options: Any,
) -> Workspace:
    nearby = decisions is None
    return Workspace(ontology, decisions=decisions or (), nearby=nearby, progress=progress, **options)


def suggest(
    ontology: Ontology,
    model: "Model | None" = None,
    *,
    decisions: StrPath | Iterable[StrPath] | None = None,
    text: bool | str = True,
    progress: Progress = SILENT,
    **request: Any,
) -> Suggestions:
    """`Workspace.suggest`, once. With no `model`, the one in `./NAME.owlembed` is used or made.

    `decisions` are the review folders to learn from: by default, the ontology's under the current folder.
    """
    return _once(ontology, decisions, progress, model=model, text=text).suggest(**request)


def place(
    ontology: Ontology,
    requests: Iterable[TermRequest],
    *,
    decisions: StrPath | Iterable[StrPath] | None = None,
    text: bool | str = True,
    progress: Progress = SILENT,
    **options: Any,
) -> Suggestions:
    """`Workspace.place`, once. `decisions` are as for `suggest`."""
    return _once(ontology, decisions, progress, text=text).place(requests, **options)


def check(
    ontology: Ontology,
    base: Ontology | StrPath | None = None,
    *,
    decisions: StrPath | Iterable[StrPath] | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> "Report":
    """`Workspace.check`, once. `decisions` are as for `suggest`."""
    return _once(ontology, decisions, progress).check(base, **options)
