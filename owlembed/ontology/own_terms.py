"""Which classes an ontology maintains, as against those that it imports or merges in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from itertools import takewhile
from typing import NamedTuple

from owlembed.logic.terms import EQUIVALENT, HELPER, OWL, RDF, RDFS, SUBCLASS, names_in
from owlembed.ontology.options import ReadOptions
from owlembed.owl.document import OBO, Document, Entities
from owlembed.owl.vocabulary import LABELS
from owlembed.support.errors import UsageError

_OBO_NAMESPACE = re.compile(re.escape(OBO) + r"[A-Za-z0-9]+_")
_OBO_ONTOLOGY = re.compile(re.escape(OBO) + "([A-Za-z0-9]+)")
_FILE_SUFFIX = re.compile(r"\.(owl|ttl|rdfs?|ofn|omn|owx|obo|xml|json|jsonld)$")
# On these hosts the first part of the path says whose an IRI is.
_SHARED_HOSTS = {"purl.org", "w3id.org", "w3.org", "raw.githubusercontent.com"}
_MINOR_SHARE = 0.1
"""A namespace with less than this share of another's classes says nothing about whose that one is."""
_MOST_SHOWN = 3


class OwnTerms(NamedTuple):
    classes: set[str]
    note: str
    """One line that says how many classes were taken, and by what rule."""


def namespace_of(iri: str) -> str:
    """The IRI up to its last `#` or `/`. Each OBO prefix is a namespace of its own."""
    if obo := _OBO_NAMESPACE.match(iri):
        return obo[0]
    return iri[: (max(iri.rfind("#"), iri.rfind("/")) + 1) or (iri.rfind(":") + 1)]


def _shown(namespace: str) -> str:
    return namespace.removeprefix(OBO)[:-1] if _OBO_NAMESPACE.fullmatch(namespace) else namespace


def _commonest_namespaces(classes: Iterable[str]) -> str:
    counts = Counter(map(namespace_of, classes))
    names = [_shown(name) for name in sorted(counts, key=lambda name: (-counts[name], name))]
    more = f" and {len(names) - _MOST_SHOWN:,} more" if len(names) > _MOST_SHOWN else ""
    return ", ".join(names[:_MOST_SHOWN]) + more


def _steps(iri: str) -> tuple[str, ...]:
    """The host and path of an IRI, without what often differs between an ontology's IRI and its terms'."""
    address = re.sub(r"^https?://(www\.)?", "", iri.lower())
    return tuple(_FILE_SUFFIX.sub("", step) for step in re.split(r"[/#]", address) if step)


def _kinship(iri: str, other: str) -> int:
    """How many leading steps two IRIs share; 0 if they have different publishers."""
    steps = _steps(iri)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(steps, _steps(other), strict=False))))
    publisher_steps = 1
    if iri.startswith(OBO):
        publisher_steps = 3
    elif steps and steps[0] in _SHARED_HOSTS:
        publisher_steps = 2
    return shared if shared >= publisher_steps else 0


def _labelled(document: Document) -> set[str]:
    return {iri for prop in LABELS for iri, _ in document.annotations.get(prop, ())} & document.entities["C"]


def _described(document: Document) -> set[str]:
    """The classes that a file labels, places or defines, as against those that it only mentions."""
    subjects = {
        axiom[1]
        for axiom in document.axioms
        if axiom[0] == SUBCLASS or (axiom[0] == EQUIVALENT and not isinstance(axiom[-1], str))
    }
    return (subjects & document.entities["C"]) | _labelled(document)


def _introduced(document: Document, others: Iterable[Document]) -> set[str]:
    """The classes that a file labels, or that it describes and no other file does."""
    described_elsewhere = set().union(*map(_described, others))
    return _labelled(document) | (_described(document) - described_elsewhere)


def _with_prefixes(prefixes: Iterable[str], documents: list[Document], classes: Set[str]) -> set[str]:
    """A prefix is the start of an IRI or of a CURIE, or the name of a prefix such as CL."""
    declared = {name.lower(): iri for d in reversed(documents) for name, iri in d.prefixes.items()}
    found: set[str] = set()
    for prefix in prefixes:
        name, _, start = prefix.partition(":")
        starts = [prefix] if start else []
        if name.lower() in declared:
            starts.append(declared[name.lower()] + start)
        matched = {iri for iri in classes if iri.startswith(tuple(starts))} if prefix else set()
        if not matched and name:
            local = re.compile(f"[/#]{re.escape(name.rstrip('_'))}_{re.escape(start)}[^/]*$", re.IGNORECASE)
            matched = set(filter(local.search, classes))
        if not matched:
            raise UsageError(
                f"--own {prefix} matches no class; the main prefixes are {_commonest_namespaces(classes)}"
            )
        found |= matched
    return found


def _with_obo_prefix(root: Document, classes: Set[str]) -> set[str]:
    if not (name := _OBO_ONTOLOGY.match(root.iri or "")):
        return set()
    prefix = f"{OBO}{name[1]}_".lower()
    return {iri for iri in classes if iri[: len(prefix)].lower() == prefix}


def _by_namespace(classes: Iterable[str]) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for iri in classes:
        groups[namespace_of(iri)].add(iri)
    return dict(groups)


def _under_ontology_iri(documents: list[Document], classes: Set[str]) -> set[str]:
    """The classes whose IRI goes on from the ontology's, and those of the project that it is a module of."""
    root = documents[0]
    if not root.iri:
        return set()
    home, groups = _steps(root.iri), _by_namespace(classes)
    own, enclosing = set(), []
    for namespace, members in groups.items():
        steps = _steps(namespace)
        if steps[: len(home)] == home:
            own |= members
        elif home[: len(steps)] == steps and _kinship(root.iri, namespace):
            enclosing.append(members)
    if enclosing:
        introduced = _introduced(root, documents[1:])
        for members in enclosing:
            # The ontology is one module among those that share the namespace, unless it has one of its own.
            if len(members & introduced) > len(own):
                own |= members
    return own


def _not_built_upon(groups: dict[str, set[str]], documents: list[Document]) -> set[str]:
    """The namespaces that no other builds on: an ontology uses what it merges in, and not the reverse."""
    namespaces = {iri: namespace for namespace, members in groups.items() for iri in members}
    uses = Counter(
        (namespaces[axiom[1]], namespaces[name])
        for document in documents
        for axiom in document.axioms
        if axiom[0] in (SUBCLASS, EQUIVALENT) and axiom[1] in namespaces
        for name in names_in(axiom)
        if name in namespaces
    )
    built_upon = {
        used
        for (user, used), count in uses.items()
        if count > uses[used, user] and len(groups[user]) >= _MINOR_SHARE * len(groups[used])
    }
    remaining = groups.keys() - built_upon or set(groups)
    largest = max(len(groups[namespace]) for namespace in remaining)
    return {namespace for namespace in remaining if len(groups[namespace]) >= _MINOR_SHARE * largest}


def _described_by_project(documents: list[Document], classes: Set[str]) -> set[str]:
    """Where the ontology's IRI does not lead to its classes: those of the namespaces that it describes."""
    root, iri = documents[0], documents[0].iri or ""
    modules = [d for d in documents[1:] if _kinship(iri, d.iri or "")]
    foreign = [d for d in documents[1:] if not _kinship(iri, d.iri or "")]
    introduced = _introduced(root, documents[1:]) & classes
    gathers_modules = not introduced
    if gathers_modules:
        introduced = set().union(*(_introduced(module, foreign) for module in modules)) & classes
    if not (groups := _by_namespace(introduced)):
        return set()
    kinship = {namespace: _kinship(iri, namespace) for namespace in groups}
    if named_alike := {namespace for namespace in groups if _steps(namespace)[-1:] == _steps(iri)[-1:]}:
        chosen = named_alike
    else:
        closest = max(kinship.values())
        chosen = {namespace for namespace in groups if kinship[namespace] == closest}
        if len(chosen) > 1 and not (gathers_modules and closest):
            chosen = _not_built_upon({namespace: groups[namespace] for namespace in chosen}, documents)
    imported = set().union(*(document.entities["C"] for document in foreign)) - introduced
    return {iri for iri in classes - imported if namespace_of(iri) in chosen}


def _guess(documents: list[Document], classes: set[str]) -> tuple[set[str], str]:
    if own := _with_obo_prefix(documents[0], classes):
        return own, "by its OBO prefix"
    if own := _under_ontology_iri(documents, classes):
        return own, "by its IRI"
    if own := _described_by_project(documents, classes):
        return own, "by what it describes"
    return classes, "for want of a sign of which are"


def find_own_terms(documents: list[Document], entities: Entities, options: ReadOptions) -> OwnTerms:
    """Raises UsageError if one of `options.own` matches no class."""
    classes = {iri for iri in entities["C"] if not iri.startswith((OWL, RDF, RDFS, HELPER))}
    if options.own:
        own, rule, advice = _with_prefixes(options.own, documents, classes), "by --own", ""
    else:
        (own, rule), advice = _guess(documents, classes), "; --own PREFIX chooses others"
    if any(document.skipped_imports for document in documents):
        # A bare mention among labelled classes is of a class that lives in a file that was left out.
        labelled = set().union(*map(_labelled, documents))
        if 2 * len(own & labelled) > len(own):
            own &= set().union(*map(_described, documents))
    count = f"all {len(own):,}" if own == classes else f"{len(own):,} of {len(classes):,}"
    where = f" ({_commonest_namespaces(own)})" if own else ""
    return OwnTerms(own, f"{count} classes are taken for the ontology's own{where}, {rule}{advice}")


def own_documents(documents: list[Document], own: Set[str]) -> list[Document]:
    """The opened file and its modules, which are the imports that describe mostly own classes."""
    found = documents[:1]
    for document in documents[1:]:
        described = _described(document)
        if 2 * len(described & own) > len(described):
            found.append(document)
    return found
