"""What the ROBOT template and KGCL have in common: they hold only some changes, and know few names."""

import re
from typing import Any

from owlembed.logic.terms import Compound
from owlembed.owl.document import OBO

_OBO_ID = re.compile(re.escape(OBO) + r"([A-Za-z][A-Za-z0-9]*)_([A-Za-z0-9]+)")


class CannotHoldError(Exception):
    """Its message says why a change is left out of a format."""


def obo_curie(iri: str) -> str | None:
    found = _OBO_ID.fullmatch(iri)
    return found and f"{found[1]}:{found[2]}"


def named_subject(axiom: Compound, heads: tuple[str, ...]) -> tuple[str, Any]:
    if axiom[0] not in heads or len(axiom) != 3:
        raise CannotHoldError(f"it is not a {' or '.join(heads)} axiom with two sides")
    if not isinstance(axiom[1], str):
        raise CannotHoldError("its left side is not a named class")
    return axiom[1], axiom[2]
