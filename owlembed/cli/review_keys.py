"""Reviewing in the terminal: one suggestion at a time, and one key for each decision."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator

import typer

from owlembed.cli.output import say
from owlembed.logic.inclusions import inclusions
from owlembed.logic.terms import Compound, Term, names_in
from owlembed.ontology.ontology import Ontology
from owlembed.review.ledger import Decision
from owlembed.review.session import Review

_PROMPT = "[a]ccept  [r]eject  [s]kip  [w]hy  [u]ndo  [q]uit > "
_DECIDING = {"a": Decision.ACCEPTED, "y": Decision.ACCEPTED, "r": Decision.REJECTED, "n": Decision.REJECTED}
_ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*.|O.|.)?")  # an arrow key ends in a letter


def _pressed() -> str:
    """Nothing at the end of the input."""
    if sys.platform == "win32":
        return typer.getchar()[:1]
    import termios
    import tty

    terminal = sys.stdin.fileno()
    usual = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)  # typer.getchar would discard keys typed ahead
        return os.read(terminal, 1024).decode(errors="replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, usual)


def _keys() -> Iterator[str]:
    while pressed := _pressed():
        yield from re.findall(r"[aynrswuq \x04]", _ESCAPES.sub("", pressed).lower())


def _stated_parents(ontology: Ontology) -> dict[Term, list[Term]]:
    parents = defaultdict(list)
    for axiom in ontology.axioms:
        if axiom[0] in ("SubClassOf", "EquivalentClasses", "ClassAssertion"):
            for sub, sup in inclusions(axiom) or ():
                parents[sub[1] if sub[0] == "ObjectOneOf" else sub].append(sup)
    return parents


def _show(review: Review, axiom: Compound, parents: dict[Term, list[Term]]) -> None:
    ontology, names = review.ontology, review.ontology.names
    say(review.text(axiom))
    for iri in dict.fromkeys(names_in(axiom)):
        if iri in ontology.entities["C"] or iri in ontology.entities["I"]:
            say(f"\n  {names.label(iri)}  ({names.curie(iri) or iri})")
            for definition in names.definitions.get(iri, ())[:1]:
                say(f"    definition: {definition}")
            say(f"    parents: {'; '.join(sorted(map(ontology.render, parents[iri]))) or 'none'}")
    for row in (row for row in review.suggestions if row.axiom == axiom):
        say(f"\n  rank {row.rank}, score {row.score:.3f}\n    " + row.evidence.replace("; ", "\n    "))
    for entry in (entry for pair in review.conflicts for entry in pair if entry.axiom == axiom):
        say(f"  conflict: {entry.decision} by {entry.who} in {entry.via}")


def ask(review: Review) -> None:
    """Conflicts come first. Each decision is in the ledger before the next suggestion shows."""
    queue = [accepted.axiom for accepted, _ in review.conflicts] + [row.axiom for row in review.pending]
    parents, keys, reason = _stated_parents(review.ontology), _keys(), ""
    done: list[Decision | None] = []  # what each answer replaced; None for a skip
    while len(done) < len(queue) or done:
        place = len(done)
        if place < len(queue):
            print(f"\n--- {place + 1} of {len(queue)} ---")
            _show(review, queue[place], parents)
        prompt = _PROMPT if place < len(queue) else "That was the last.  [u]ndo  [q]uit > "
        print("\n" + prompt, end="", flush=True)
        key = next(keys, "q")
        print(key.replace("\x04", "q"))
        if key == "u":
            if done and (before := done.pop()):
                review.decide((queue[place - 1], before), reason="undone", via="terminal")
        elif key in "q\x04" or place == len(queue):
            return
        elif key == "w":
            print("Reason for the next decision: ", end="", flush=True)
            reason, keys = sys.stdin.readline().strip(), _keys()  # what was typed ahead decides nothing
            continue
        elif key in _DECIDING:
            done.append(review.ledger.state(queue[place]))
            review.decide((queue[place], _DECIDING[key]), reason=reason, via="terminal")
        else:
            done.append(None)
        reason = ""
