"""A briefing in the terminal. Users' text is never read as markup."""

from rich.console import Console
from rich.text import Text

from owlembed.cli.output import printable
from owlembed.review.briefing import Briefing, Mark, TermCard
from owlembed.review.sentences import plain

_MARK_STYLES = {Mark.NONE: "", Mark.FOR: "bold underline", Mark.AGAINST: "bold underline red"}


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _print(console: Console, lead: str, body: Text, style: str = "dim") -> None:
    """Long lines hang under their first."""
    lines = body.wrap(console, max(console.width - len(lead), 20), overflow="fold")
    for number, line in enumerate(lines):
        line.rstrip()
        console.print(Text.assemble((" " * len(lead) if number else lead, style), line), soft_wrap=True)


def _print_term(console: Console, card: TermCard, lead: str = "  ") -> None:
    status = " obsolete" if card.is_obsolete else ""
    name = Text.assemble(_text(card.label, "bold"), _text(f"  ({card.curie or 'new'}){status}", "dim"))
    console.print()
    _print(console, lead, name)
    if card.passages:
        marked = Text.assemble(
            *(_text(passage.text, _MARK_STYLES[passage.mark]) for passage in card.passages)
        )
        _print(console, "    definition: ", marked)
    if not card.is_new:
        _print(console, "    parents: ", _text("; ".join(card.parents) or "none"))
    if card.relations:
        _print(console, "    also: ", _text("; ".join(card.relations)))


def print_briefing(briefing: Briefing) -> None:
    console, finding, case = Console(highlight=False), briefing.finding, briefing.case
    _print(console, "", _text(plain(briefing.sentence), "bold"))
    _print(console, "", _text(briefing.text))
    facts = [briefing.tier, briefing.kind]
    if finding.rank:
        facts += [f"rank {finding.rank}", f"score {finding.score:.3f}"]
    if briefing.branch:
        facts.append(f"in {briefing.branch}")
    _print(console, "", _text(", ".join(filter(None, facts)), "dim"))
    for card in briefing.terms:
        _print_term(console, card)
    console.print()
    for lead, texts, style in (
        ("  + ", case.supporting, "green"),
        ("  - against: ", case.opposing, "red"),
        ("  > ", case.consequences, "dim"),
        ("  replaces: ", briefing.replaced, "dim"),
    ):
        for text in texts:
            _print(console, lead, _text(text), style)
    for number, alternative in enumerate(briefing.alternatives, 1):
        _print(console, f"  [{number}] instead: ", _text(plain(alternative.sentence)))
