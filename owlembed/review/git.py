"""A review folder in version control, which is to hold its ledger and no more."""

import subprocess
from pathlib import Path

from owlembed.owl.catalog import CATALOG
from owlembed.review.ledger import LEDGER
from owlembed.review.manifest import COPIES, EARLIER, MANIFEST
from owlembed.review.page.document import PAGE
from owlembed.review.swap import INCOMING, LOCK, OUTGOING
from owlembed.support.files import write_text

# By name, since the folder may also hold files of the user's.
_IGNORED = (
    "*[Ss]uggestions*",
    MANIFEST,
    PAGE,
    "review-*.csv",
    "accepted.*",
    CATALOG,
    f"{COPIES}/",
    f"{EARLIER}/",
)
_FILES = {
    ".gitattributes": f"{LEDGER} merge=union\n",
    ".gitignore": f"# Commit {LEDGER}. The rest is written anew with each list.\n"
    + "".join(f"/{name}\n" for name in (*_IGNORED, LOCK, f"{INCOMING}/", f"{OUTGOING}/", ".*.tmp")),
}


def write_git_files(folder: Path) -> None:
    for name, text in _FILES.items():
        if not (folder / name).exists():
            write_text(folder / name, text)


def committed_ledgers(place: Path) -> list[Path]:
    """Those of the git repository that `place` lies in; none if it lies in none, or git is not installed."""
    if not any((folder / ".git").exists() for folder in (place, *place.parents)):
        return []
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--", f":(top,glob)**/{LEDGER}"]
    try:
        names = subprocess.run(command, cwd=place, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return []
    return [place / name for name in names.decode(errors="surrogateescape").split("\0") if name]
