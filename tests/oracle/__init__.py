"""Talks to the Java programs in this folder, which hold OWLAPI, HermiT and ELK."""

import subprocess
from pathlib import Path

JARS = Path(__file__).parents[2] / ".venv" / "jars"
JARS_4_5 = JARS.with_name("jars-4.5")


class Oracle:
    def __init__(self, program="Oracle.java", jars=JARS):
        command = ["java", "-XX:+UseSerialGC", "-cp", f"{jars}/*", str(Path(__file__).with_name(program))]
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
