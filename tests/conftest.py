import json
import os
import shutil
import socket
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

import owlembed
from owlembed.cli import main
from tests.helpers import ORCHARD
from tests.oracle import JARS, Oracle

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


for variable in ("OWLEMBED_CACHE", "OWLEMBED_ENCODER", "OWLEMBED_ENTAILMENT"):
    os.environ[variable] = "off"


@pytest.fixture(autouse=True)
def offline_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was used"))


@pytest.fixture(scope="session")
def java():
    """Starts a program of tests/oracle on a set of jars, once for all tests."""
    if not (shutil.which("javac") and JARS.is_dir()):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs a JDK, and the jars that `scripts/setup dev` fetches")
    with ExitStack() as running:
        yield cache(lambda program, jars: running.enter_context(closing(Oracle(program, jars))))


@pytest.fixture(scope="session")
def oracle(java):
    return java("Oracle.java", JARS)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main.run([str(argument) for argument in arguments])
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def orchard():
    return owlembed.load(ORCHARD)


@pytest.fixture(scope="session")
def model(orchard):
    return owlembed.train(orchard, device="cpu")


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "orchard.owlembed"
    model.save(folder)
    return folder
