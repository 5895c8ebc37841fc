"""A file's bytes as text with bare line feeds, the way back, and the difference between two texts."""

import codecs
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_CONTEXT, _IN_STEP = 3, 12


class Source:
    def __init__(self, data: bytes) -> None:
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        declared = _DECLARED_ENCODING.match(data)
        self._encoding = declared[1].decode() if declared else _MARKS.get(self._mark, "utf-8")
        self.raw = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
        self.text = self.raw.replace("\r\n", "\n").replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        """An edited `text` in the file's encoding. Old lines keep their ends, and new ones get the usual."""
        if "\r" in self.raw:
            pairs = self.raw.count("\r\n")
            ends = {"\r\n": pairs, "\n": self.raw.count("\n") - pairs, "\r": self.raw.count("\r") - pairs}
            usual = max(ends, key=ends.__getitem__)
            is_uniform = ends[usual] == sum(ends.values())
            text = text.replace("\n", usual) if is_uniform else self._with_old_ends(text, usual)
        # Only XML may have another encoding than UTF-8.
        errors = "surrogateescape" if self._encoding.lower() == "utf-8" else "xmlcharrefreplace"
        return self._mark + text.encode(self._encoding, errors)

    def _with_old_ends(self, text: str, usual: str) -> str:
        lines, new = _LINE.findall(self.raw), _LINE.findall(text)
        for change in reversed(list(_differences(_LINE.findall(self.text), new))):
            lines[change.old] = [line.replace("\n", usual) for line in new[change.new]]
        return "".join(lines)


class _Difference(NamedTuple):
    old: slice
    new: slice


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[_Difference]:
    """difflib is too slow for a whole ontology, so it only sees a window from each line that differs."""
    i = j = 0
    while True:
        while i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
        if i == len(old) and j == len(new):
            return
        size = 64
        while True:
            steps = SequenceMatcher(None, old[i : i + size], new[j : j + size], autojunk=False).get_opcodes()
            ends = [n for n, (word, a, b, _, _) in enumerate(steps) if word == "equal" and b - a >= _IN_STEP]
            if ends or (i + size >= len(old) and j + size >= len(new)):
                break
            size *= 2
        steps = steps[: ends[0]] if ends else steps
        for word, a, b, c, d in steps:
            if word != "equal":
                yield _Difference(slice(i + a, i + b), slice(j + c, j + d))
        i, j = i + steps[-1][2], j + steps[-1][4]


def unified_diff(name: str, before: str, after: str) -> str:
    old, new = _LINE.findall(before), _LINE.findall(after)
    hunks: list[list[_Difference]] = []
    for change in _differences(old, new):
        if hunks and change.old.start - hunks[-1][-1].old.stop <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    lines = [f"--- {name}\n", f"+++ {name}\n"]
    for hunk in hunks:
        above = min(_CONTEXT, hunk[0].old.start)
        below = min(_CONTEXT, len(old) - hunk[-1].old.stop)
        ranges = [
            f"{first.start - above + 1},{last.stop + below - first.start + above}"
            for first, last in zip(hunk[0], hunk[-1], strict=True)
        ]
        lines.append(f"@@ -{ranges[0]} +{ranges[1]} @@\n")
        place = hunk[0].old.start - above
        for change in hunk:
            lines += [" " + line for line in old[place : change.old.start]]
            lines += ["-" + line for line in old[change.old]]
            lines += ["+" + line for line in new[change.new]]
            place = change.old.stop
        lines += [" " + line for line in old[place : place + below]]
    return "".join(
        line if line[-1] in "\r\n" else line + "\n\\ No newline at end of file\n" for line in lines
    )
