"""From a list of changes to the new bytes of each file. Nothing is written until `Plan.save`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from owlembed.changes import NEW_TERM, Action, Change, NewTerm
from owlembed.editing.blocks import CannotWriteError
from owlembed.editing.consequences import incoherent, redundant_parents
from owlembed.editing.file_edit import EditableFile, FileEdit, Step, UnwritableError
from owlembed.editing.homes import Homes
from owlembed.editing.identifiers import Mint
from owlembed.editing.new_terms import Describer
from owlembed.editing.order import DECLARATION, subjects_of
from owlembed.logic.expressions import conjuncts
from owlembed.logic.terms import AXIOM_SHAPES, EQUIVALENT, SUBCLASS, Compound, names_in, substitute
from owlembed.ontology.ontology import Ontology
from owlembed.owl.document import ASSERTION, ENTITY_KINDS, STANDARD_PREFIXES, Document, Notes
from owlembed.owl.texts import one_line
from owlembed.owl.writer import signature
from owlembed.support.process import paused_gc

_BUILT_IN = (*STANDARD_PREFIXES.values(), "_:")


@dataclass
class Plan:
    """Its axioms have the real identifiers of the new terms."""

    files: list[FileEdit] = field(default_factory=list)
    added: list[Compound] = field(default_factory=list)
    removed: list[Compound] = field(default_factory=list)
    """With the redundant parents."""
    redundant: dict[Compound, Compound] = field(default_factory=dict)
    """The parents that are removed as redundant, each with the added axiom that makes it so."""
    kept: dict[Compound, str] = field(default_factory=dict)
    """The parents that become redundant and stay, with the reason."""
    created: dict[str, NewTerm] = field(default_factory=dict)
    """Each new term under its real identifier, by the one that it had before."""
    left: dict[Change, str] = field(default_factory=dict)
    """The changes that are not made, with the reason."""

    def save(self) -> None:
        """Each file is replaced whole or not at all. If any has changed since it was read, none is."""
        for edit in self.files:
            edit.check_unchanged()
        for edit in self.files:
            edit.save()


def _parents_of(iri: str, changes: Iterable[Change]) -> list[str]:
    axioms = [c.added for c in changes if c.added and c.added[:2] in ((SUBCLASS, iri), (EQUIVALENT, iri))]
    return [part for axiom in axioms for part in conjuncts(axiom[-1]) if isinstance(part, str)]


class _Planner:
    """What all attempts share. One that meets a change it cannot make is begun again without that."""

    def __init__(self, ontology: Ontology, mint: Mint, notes: Mapping[Change, Notes], keep: bool) -> None:
        self.ontology, self.mint, self.notes, self.keep_redundant = ontology, mint, notes, keep
        self.homes = Homes(ontology)
        self.describers = {document.path: Describer(ontology, document) for document in ontology.documents}
        self.documents = {document.path: document for document in ontology.documents}
        self.files: dict[Path, EditableFile] = {}
        self.left: dict[Change, str] = {}

    def plan(self, changes: Sequence[Change]) -> Plan:
        while True:
            try:
                plan = _Attempt(self, [change for change in changes if change not in self.left]).run()
            except UnwritableError as refusal:
                self.left.update(refusal.reasons)
            else:
                plan.left = {change: self.left[change] for change in changes if change in self.left}
                return plan


class _Attempt:
    def __init__(self, planner: _Planner, changes: Sequence[Change]) -> None:
        self.planner, self.changes = planner, changes
        self.ontology, self.homes = planner.ontology, planner.homes
        self.plan = Plan()
        self.steps: dict[Path, list[Step]] = defaultdict(list)
        self.refused: dict[Change, str] = {}
        self.new_homes: dict[str, Document] = {}
        self.origins: dict[Compound, tuple[Change, Document]] = {}
        """The change and the file of each added axiom."""

    def run(self) -> Plan:
        for stage in (self.create_terms, self.edit_axioms):
            for change in self.changes:
                with self.refusing(change):
                    stage(change)
            self.stop_if_refused()
        for axiom in incoherent(self.ontology, self.plan.added, self.plan.removed):
            self.refused[self.origins[axiom][0]] = "it would make a class unsatisfiable"
        self.stop_if_refused()
        self.remove_redundant_parents()
        labels = {term.iri: one_line(term.label) for term in self.plan.created.values()}
        for path in self.saving_order():
            document, files, steps = self.planner.documents[path], self.planner.files, self.steps[path]
            if path not in files:
                files[path] = EditableFile(document, self.ontology)
            self.plan.files.append(files[path].edit(list(self.with_declarations(document, steps)), labels))
        return self.plan

    def saving_order(self) -> list[Path]:
        """A file is saved after those whose new terms it uses, so a kill leaves no name without its term."""
        needs: dict[Path, dict[Path, Change]] = {path: {} for path in self.steps}
        for axiom, (change, home) in self.origins.items():
            for name in names_in(axiom):
                if self.new_homes.get(name, home) is not home:
                    needs[home.path][self.new_homes[name].path] = change
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError as cycle:
            earlier, later = cycle.args[1][:2]
            why = f"it has to wait until {earlier.name} has its new term; run apply again"
            raise UnwritableError({needs[later][earlier]: why}) from None

    @contextmanager
    def refusing(self, change: Change) -> Iterator[None]:
        try:
            yield
        except CannotWriteError as problem:
            self.refused[change] = str(problem)

    def stop_if_refused(self) -> None:
        if self.refused:
            raise UnwritableError(self.refused)

    def create_terms(self, change: Change) -> None:
        created = self.plan.created
        for request in change.new_terms:
            if request.iri in created or request.iri in self.ontology.entities["C"]:
                continue
            parents = _parents_of(request.iri, self.changes)
            for parent in parents:  # under another new term, it is modelled on that one's parents
                if parent.startswith(NEW_TERM):
                    parents += sorted(set(_parents_of(parent, self.changes)) - set(parents))
            home, term = self.homes.of(parents), request
            if request.iri.startswith(NEW_TERM):
                given = {other.iri for other in created.values()}
                term = replace(request, iri=self.planner.mint.identifier(request.label, parents, given))
            created[request.iri], self.new_homes[term.iri] = term, home
            described = self.planner.describers[home.path].annotations(term, parents)
            self.steps[home.path].append(Step(change, (DECLARATION, ("Class", term.iri))))
            self.steps[home.path] += [Step(change, statement, notes) for statement, notes in described]

    def edit_axioms(self, change: Change) -> None:
        if any(name.startswith("_:") for name in names_in(("", change.added, change.removed))):
            raise CannotWriteError("it is about an individual that has no name")
        added = substitute(change.added, {old: term.iri for old, term in self.plan.created.items()})
        removed = change.removed if change.removed != added else None
        stating = self.homes.stating(removed) if removed else []
        # An old definition must make room first. Any other axiom goes last, since it marks the place.
        if removed and removed[0] == EQUIVALENT:
            self.remove(change, removed, stating)
        if added and added not in self.ontology.axioms and added not in self.origins:
            self.add(change, added, stating[0] if stating else None)
        if removed:
            self.remove(change, removed, stating)

    def add(self, change: Change, axiom: Compound, home: Document | None) -> None:
        if any(name.startswith(NEW_TERM) for name in names_in(axiom)):
            raise CannotWriteError("it uses a new term whose label is not known")
        if home is None:
            subjects = subjects_of(axiom)
            new_homes = [self.new_homes[subject] for subject in subjects if subject in self.new_homes]
            home = new_homes[0] if new_homes else self.homes.of(subjects)
        self.plan.added.append(axiom)
        self.origins[axiom] = change, home
        self.steps[home.path].append(Step(change, axiom, self.planner.notes.get(change, ())))

    def remove(self, change: Change, axiom: Compound, stating: Sequence[Document]) -> None:
        if stating and axiom not in self.plan.removed:
            self.plan.removed.append(axiom)
            for document in stating:
                self.steps[document.path].append(Step(change, axiom, removes=True))

    def remove_redundant_parents(self) -> None:
        """Only in the file that gains the new parent, so that no file is left with neither."""
        plan, wanted = self.plan, {change.added for change in self.changes}
        for old, new in redundant_parents(self.ontology, plan.added, set(plan.removed)).items():
            home, removal = self.origins[new][1], Change.remove(old)
            elsewhere = [d for d in self.ontology.documents if old in d.axioms and d is not home]
            if self.planner.keep_redundant or old in wanted:
                plan.kept[old] = "it was asked to stay"
            elif elsewhere:
                plan.kept[old] = f"it is stated in {elsewhere[0].path.name}"
            elif old in home.axiom_annotations:
                plan.kept[old] = "it has annotations"
            elif removal in self.planner.left:
                plan.kept[old] = self.planner.left[removal]
            else:
                plan.redundant[old] = new
                self.remove(removal, old, [home])

    def with_declarations(self, document: Document, steps: Iterable[Step]) -> Iterator[Step]:
        """Before each step, those of the names that are new to the file and its imports.

        OWLAPI writes a frame for every name in a Manchester file, imported or not.
        """
        known = [document] if document.syntax == "Manchester" else self.homes.closure(document)
        declared = set[Compound]()
        for step in steps:
            if step.statement[0] == DECLARATION:
                if step.statement not in declared:
                    declared.add(step.statement)
                    yield step
                continue
            if step.removes or document.syntax == "OBO":  # which has no declarations
                yield step
                continue
            for kind, iri in _names(step):
                declaration, letter = (DECLARATION, (kind, iri)), ENTITY_KINDS[kind]
                is_known = any(iri in d.entities[letter] or iri in d.annotations for d in known)
                if not (is_known or iri.startswith(_BUILT_IN) or declaration in declared):
                    declared.add(declaration)
                    yield Step(step.change, declaration)
            yield step


def _names(step: Step) -> Iterator[tuple[str, str]]:
    """The terms that a step uses, each with its constructor."""
    entities = signature([step.statement] if step.statement[0] in AXIOM_SHAPES else [])
    entities["A"].update(note[-2] for note in step.notes)
    if step.statement[0] == ASSERTION:
        entities["A"].add(step.statement[1])
    return ((kind, iri) for kind, letter in ENTITY_KINDS.items() for iri in sorted(entities[letter]))


def plan_edits(
    ontology: Ontology,
    changes: Iterable[Change],
    *,
    keep_redundant: bool = False,
    id_range: str | None = None,
    notes: Mapping[Change, Notes] | None = None,
    reserved: Iterable[str] = (),
) -> Plan:
    """Work out the edits for these changes, and leave out those that cannot be made safely.

    `notes` are annotations for the axioms that changes add. `reserved` are identifiers not to give out.
    """
    wanted = [change for change in dict.fromkeys(changes) if change.action != Action.FLAG]
    named = [term.iri for change in wanted for term in change.new_terms]
    mint = Mint(ontology, id_range, [*reserved, *named])
    with paused_gc():
        return _Planner(ontology, mint, notes or {}, keep_redundant).plan(wanted)
