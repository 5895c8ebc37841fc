"""The labels, synonyms and text definitions of terms, in the language that was asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from owlembed.logic.terms import Compound, Term, literal
from owlembed.owl.document import ASSERTION, DEFINITION, OBO, Document
from owlembed.owl.vocabulary import (
    DEFINITION_NAME,
    DEFINITIONS,
    DESCRIPTIONS,
    LABELS,
    SYNONYMS,
    is_named,
    short_name,
)
from owlembed.support.process import paused_gc

ENGLISH = "en"
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")
_IDENTIFIER = re.compile(r".*\d\d|[A-Za-z]?[\d_-]+$|R(?=.*\d)\w{15,}$")
_LINKS_AND_BREAKS = re.compile(r"<a\s[^<>]*>|</a>|<br\s*/?>")


class Synonym(NamedTuple):
    text: str
    scope: str
    """exact, narrow, broad or related"""


class TextStyle(NamedTuple):
    """How an ontology states one kind of text."""

    property: str
    language: str
    """The tag on its literals, or "" if they have none."""

    def assertion(self, iri: str, text: str) -> Compound:
        return (ASSERTION, self.property, iri, literal(text, self.language))


def one_line(text: str) -> str:
    """The text without line breaks, and without control characters that would disturb what is beside it."""
    if not text.isprintable():
        text = _DIRECTION_OVERRIDES.sub("", text)
    elif "  " not in text:
        return text.strip()
    return _SPACE.sub(" ", text).strip()


def language_of(value: Term) -> str:
    """A literal's language tag, or "" if it has none."""
    return value[2][1:].replace("_", "-") if value[2][:1] == "@" else ""


def same_language(tag: str, other: str) -> bool:
    """Whether two tags differ at most in region or script, as en and en-GB do."""
    return tag.partition("-")[0] == other.partition("-")[0]


class Texts:
    def __init__(self, documents: list[Document], language: str | None = None) -> None:
        self._documents = documents
        self._asked_language = language

    def annotations(self, *properties: str) -> Iterator[tuple[str, Term]]:
        """The (subject, value) pairs of these annotation properties, in all files."""
        for prop in properties:
            for document in self._documents:
                yield from document.annotations.get(prop, ())

    def _literals(self, *properties: str) -> Iterator[tuple[str, Term]]:
        return (pair for pair in self.annotations(*properties) if not isinstance(pair[1], str))

    @cached_property
    def label_languages(self) -> Counter[str]:
        """How many labels have each language tag."""
        return Counter(language_of(value) for _, value in self._literals(*LABELS))

    @cached_property
    def language(self) -> str:
        """The one that was asked for. Or else English, unless the ontology says nothing in English."""
        if self._asked_language:
            return self._asked_language
        tags = [tag for tag, _ in self.label_languages.most_common()]
        if not tags or not tags[0]:
            return ENGLISH
        texts = self._literals(*LABELS, *DEFINITIONS, *DESCRIPTIONS)
        if any(same_language(language_of(value), ENGLISH) for _, value in texts):
            return ENGLISH
        return tags[0]

    def _preference(self, tag: str) -> tuple[int, int]:
        """Sorts language tags: ours, then none or English, then the foreign ones."""
        ours = self.language
        order = [tag == ours, not tag and ours == ENGLISH, same_language(tag, ours)]
        if any(order):
            return 0, order.index(True)
        if not tag or same_language(tag, ENGLISH):
            return 1, len(tag)
        return 2, 0

    @paused_gc()
    def _texts(self, properties: Sequence[str]) -> dict[str, list[str]]:
        """Each term's texts: those in our language first, and among those by property."""
        texts: dict[str, list[str]] = {}
        by_rank: dict[tuple[int, int, int], list[tuple[str, Term]]] = defaultdict(list)
        for place, prop in enumerate(properties):
            by_tag = defaultdict(list)
            for pair in self._literals(prop):
                by_tag[pair[1][2]].append(pair)
                texts[pair[0]] = []
            for pairs in by_tag.values():
                group, within_group = self._preference(language_of(pairs[0][1]))
                by_rank[group, place, within_group] += pairs
        for rank in sorted(by_rank):
            for subject, value in sorted(by_rank[rank], key=lambda pair: pair[1][1]):
                if line := one_line(value[1]):
                    texts[subject].append(line)
        return {
            subject: list(dict.fromkeys(lines)) if len(lines) > 1 else lines
            for subject, lines in texts.items()
            if lines
        }

    @cached_property
    def all_labels(self) -> dict[str, list[str]]:
        """Each term's labels in every language, the preferred one first."""
        return self._texts(LABELS)

    @cached_property
    def labels(self) -> dict[str, list[str]]:
        """`all_labels`, less the terms that an English reader knows better by their IRI's last part."""
        foreign = {tag for tag in self.label_languages if self._preference(tag)[0] > 0}
        if not foreign or not same_language(self.language, ENGLISH):
            return self.all_labels
        foreign.discard("")
        readable = {iri for iri, value in self._literals(*LABELS) if language_of(value) not in foreign}
        return {
            iri: labels
            for iri, labels in self.all_labels.items()
            if iri in readable or _IDENTIFIER.match(short_name(iri))
        }

    def label(self, iri: str) -> str:
        """The preferred label, or else the IRI's last part."""
        return self.labels[iri][0] if iri in self.labels else short_name(iri)

    @cached_property
    def synonyms(self) -> dict[str, list[str]]:
        """Exact synonyms."""
        return self._texts(SYNONYMS["exact"])

    @cached_property
    def scoped_synonyms(self) -> dict[str, list[Synonym]]:
        """All synonyms, the exact ones first."""
        found: dict[str, list[Synonym]] = defaultdict(list)
        for scope, properties in SYNONYMS.items():
            for iri, texts in self._texts(properties).items():
                found[iri] += [Synonym(text, scope) for text in texts]
        return dict(found)

    def properties_named(self, pattern: re.Pattern[str], among: Iterable[str] | None = None) -> list[str]:
        """The annotation properties in use whose label or short name fits the pattern."""
        if among is None:
            among = {prop for document in self._documents for prop in document.annotations}
        return sorted(p for p in among if is_named(pattern, (short_name(p), *self.all_labels.get(p, ()))))

    @cached_property
    def _definition_properties(self) -> list[str]:
        """The known ones, those named like one, and then their sub-properties."""
        found = list(dict.fromkeys([*DEFINITIONS, *self.properties_named(DEFINITION_NAME)]))
        links = sorted(link for document in self._documents for link in document.annotation_subproperties)
        for parent in found:
            found += dict.fromkeys(sub for sub, sup in links if sup == parent and sub not in found)
        return found

    @cached_property
    def definitions(self) -> dict[str, list[str]]:
        """Text definitions. Outside OBO, where comments are editors' notes, a comment may stand in."""
        definitions = self._texts(self._definition_properties)
        stand_ins = {
            iri: [_LINKS_AND_BREAKS.sub("", text) for text in texts]
            for iri, texts in self._texts(DESCRIPTIONS).items()
            if iri not in definitions and not iri.startswith(OBO)
        }
        defined_as_in_obo = {iri for iri, _ in self._literals(DEFINITION)}
        if 2 * len(defined_as_in_obo) > len(definitions) + len(stand_ins):
            return definitions
        return definitions | stand_ins

    def _style(self, properties: Sequence[str], default: TextStyle) -> TextStyle:
        """The commonest way among the classes of the first file that has such texts, in our language."""
        for document in self._documents:
            classes = document.entities["C"]
            counts = Counter(
                TextStyle(prop, language_of(value))
                for prop in properties
                for subject, value in document.annotations.get(prop, ())
                if subject in classes and not isinstance(value, str)
            )
            if counts:
                return min(counts, key=lambda s: (self._preference(s.language)[0], -counts[s]))
        return default

    @cached_property
    def label_style(self) -> TextStyle:
        return self._style(LABELS, TextStyle(LABELS[0], ""))

    @cached_property
    def definition_style(self) -> TextStyle:
        language = self.label_style.language
        if (self._documents[0].iri or "").startswith(OBO) or self._documents[0].syntax == "OBO":
            default = TextStyle(DEFINITION, language)
        else:
            default = self._style(DESCRIPTIONS, TextStyle(DEFINITIONS[1], language))
        return self._style(self._definition_properties, default)

    @cached_property
    def synonym_style(self) -> TextStyle:
        """For exact synonyms."""
        as_in_obo, as_in_skos, _ = SYNONYMS["exact"]
        default = as_in_obo if self.definition_style.property == DEFINITION else as_in_skos
        return self._style(SYNONYMS["exact"], TextStyle(default, self.label_style.language))
