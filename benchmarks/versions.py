"""Times the list of gaps beside another checkout of owlembed, turn by turn. See docs/speed.md."""

import os
import tempfile
from pathlib import Path

from benchmarks.common import OWLEMBED, arguments, measure, row, unpacked

FILES = {
    "XAO": "releases/xao-2015.obo.gz",
    "TO": "releases/to-2026.obo.gz",
    "SO": "small/so/so-2024-11-18.obo.gz",
    "CMO": "releases/cmo-2026.obo.gz",
    "ENVO": "releases/envo-2025.obo.gz",
    "GO": "go/go-2013-07-13.obo.gz",
}
NEW_TERM = (
    "\n[Term]\nid: GO:900000{0}\nname: spindle pole {0}\nis_a: GO:0000922\nrelationship: part_of GO:0072686\n"
)


def add_ten_terms(go: Path) -> None:
    with go.open("a", encoding="utf-8") as file:
        file.writelines(map(NEW_TERM.format, range(10)))


def lists(name: str, data: Path, checkout: Path) -> dict[str, float]:
    """Seconds for each `suggest`, from a folder that has the file and nothing else."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ.update(PYTHONPATH=str(checkout), OWLEMBED_CACHE=str(folder / "cache"))
        path = unpacked(data / FILES[name], folder)
        suggest = [*OWLEMBED, "suggest", path, "--ignore-imports", "-o", "review"]
        times = {"first list": measure(suggest, folder).seconds}
        if name == "GO":
            times["the same again"] = measure(suggest, folder).seconds
            add_ten_terms(path)
            times["after ten new terms"] = measure(suggest, folder).seconds
            decisions = [f"--{'reject' if rank % 3 == 0 else 'accept'}={rank}" for rank in range(1, 16)]
            measure([*OWLEMBED, "review", "review", *decisions], folder)
            times["after 15 decisions"] = measure(suggest, folder).seconds
        return times


if __name__ == "__main__":
    options = arguments(__doc__, list(FILES), other="the folder of the other checkout")
    os.environ["OWLEMBED_ENCODER"] = os.environ["OWLEMBED_ENTAILMENT"] = "off"
    for name in options.only:
        theirs = lists(name, options.data, Path(options.other).resolve())
        for step, ours in lists(name, options.data, Path(__file__).parents[1]).items():
            row(name, step, f"{theirs[step]:.1f} s", f"{ours:.1f} s", f"{theirs[step] / ours:.1f}x")
