"""Runs a command, and writes how long its library call took to `library.txt`."""

import gc
import sys
import time
from importlib import import_module
from pathlib import Path

from owlembed.cli.main import main

if __name__ == "__main__":
    gc.disable()  # as the program does before it imports anything large
    module, _, path = sys.argv.pop(1).partition(":")
    *classes, name = path.split(".")
    owner = import_module("owlembed." + module)
    for part in classes:
        owner = getattr(owner, part)
    call = getattr(owner, name)

    def timed(*arguments, **options):
        start = time.perf_counter()
        result = call(*arguments, **options)
        Path("library.txt").write_text(str(time.perf_counter() - start))
        return result

    setattr(owner, name, timed)
    main()
