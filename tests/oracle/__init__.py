"""Talks to the Java programs in this folder, which hold OWLAPI, HermiT and ELK."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

JARS = Path(__file__).parents[2] / ".venv" / "jars"
JARS_4_5 = JARS.with_name("jars-4.5")


class Oracle:
    def __init__(self, program="Oracle.java", jars=JARS):
        self._classes = TemporaryDirectory()
        path = ["-cp", os.pathsep.join([self._classes.name, f"{jars}/*"])]
        sources = [Path(__file__).with_name(name) for name in ("Harness.java", program)]
        options = ["-encoding", "UTF-8", "-proc:none", "-J-XX:TieredStopAtLevel=1", "-d", self._classes.name]
        subprocess.run(["javac", *options, *path, *sources], check=True)
        command = ["java", "-XX:+UseSerialGC", *path, Path(program).stem]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, encoding="utf-8", **pipes)

    def ask(self, *request):
        """The rows of the answer, each a list of cells."""
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        rows = []
        for line in self.process.stdout:
            cells = line.rstrip("\n").split("\t")
            if cells[0] == "=done":
                return rows
            if cells[0] == "=failed":
                raise RuntimeError(cells[1][:500])
            rows.append(cells)
        raise RuntimeError("the Java oracle did not start; it needs a JDK, 17 or later")

    def close(self):
        self.process.communicate()
        self._classes.cleanup()
