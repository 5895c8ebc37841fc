import argparse
import gzip
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

OWLEMBED = [sys.executable, "-m", "owlembed"]


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    output: str


def arguments(description: str, parts: list[str], **more: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=lambda text: Path(text).resolve(), help="see docs/results.md")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    for name, meaning in more.items():
        parser.add_argument(f"--{name}", help=meaning)
    return parser.parse_args()


def measure(command: list[object], folder: Path, exit_1_is_a_finding: bool = False) -> Run:
    """Wall time and peak memory of a whole process. The peak is never below this process's own."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status and not (exit_1_is_a_finding and os.waitstatus_to_exitcode(status) == 1):
        raise SystemExit(f"{command} failed")
    return Run(time.perf_counter() - start, usage.ru_maxrss / (1 << 20), output)


def unpacked(path: Path, folder: Path) -> Path:
    copy = folder / path.name.removesuffix(".gz")
    with gzip.open(path) as packed, copy.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return copy


def row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)
