"""Lays lists out as a GitHub comment."""

import html
import re
from typing import NamedTuple

LIMIT = 60_000
"""In bytes. GitHub takes 65,536 characters, which leaves a workflow room for some words of its own."""
_UNFOLDED = 10
_LONGEST_TEXT, _MOST_DETAILS = 600, 12
_FRAME = 300  # what a section takes besides its items
_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
_LIST_MARKER = re.compile(r"^(\d*)([-+=.)])")
# GitHub makes mentions, references, links and emoji of these even after a backslash.
_LINKED = re.compile(r"[@#]|:(?=//|[\w+-]+:)|(?i:www)(?=\.)|(?i:gh-)(?=\d)")
_WORD_JOINER = "&#8288;"


class Section(NamedTuple):
    title: str
    items: list[list[str]]
    """Each is a line of Markdown, and then its details."""


def escaped(text: str) -> str:
    """Markdown that shows as this text, on one line."""
    text = " ".join(text.split())
    if len(text) > _LONGEST_TEXT:
        text = text[:_LONGEST_TEXT] + "…"
    text = _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False))
    text = _LINKED.sub(rf"\g<0>{_WORD_JOINER}", text)
    return _LIST_MARKER.sub(r"\1\\\2", text)


def _bullet(item: list[str]) -> str:
    head, *details = item
    if len(details) > _MOST_DETAILS:
        details = [*details[: _MOST_DETAILS - 2], "…", details[-1]]
    return f"- {head}\n" + "".join(f"  - {detail}\n" for detail in details)


def _section(section: Section, room: int) -> str:
    bullets: list[str] = []
    room -= _FRAME
    for bullet in map(_bullet, section.items):
        room -= len(bullet.encode())
        if room < 0:
            break
        bullets.append(bullet)
    total = len(section.items)
    text = f"\n#### {section.title} ({total:,})\n\n" + "".join(bullets[:_UNFOLDED])
    if folded := bullets[_UNFOLDED:]:
        text += f"\n<details><summary>{len(folded):,} more</summary>\n\n{''.join(folded)}\n</details>\n"
    if len(bullets) < total:
        text += f"\n{total - len(bullets):,} more do not fit here; `--json` lists them all.\n"
    return text


def comment(title: str, summary: str, sections: list[Section]) -> str:
    """Each section may take half of the room that is left, and the last one all of it."""
    text = f"### {escaped(title)}\n\n{escaped(summary)}\n"
    sections = [section for section in sections if section.items]
    for section in sections:
        room = LIMIT - len(text.encode())
        text += _section(section, room if section is sections[-1] else room // 2)
    return text
