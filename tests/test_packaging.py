"""A wheel and an install from git each run the main job outside the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT, ofn, write

OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
PIP = [sys.executable, "-m", "pip"]


def git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
        run(*git, *step)
    return f"git+{source.as_uri()}"


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True, **options
    ).stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(tmp_path, route):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "owlembed", source / "owlembed", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        package = git_url(source)
    run(*PIP, "install", *OFFLINE, "--target", site, package)
    shutil.rmtree(source)
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert run(sys.executable, "-c", "import owlembed; print(owlembed.__file__)", env=environment).startswith(
        str(site)
    )
    ontology = write(tmp_path, "in.owl", ofn("SubClassOf(:A :B) SubClassOf(:C :B)"))
    assert json.loads(
        run(site / "bin" / "owlembed", "suggest", ontology, "-o", "review", "--json", env=environment)
    )["suggestions"]
    assert (tmp_path / "review" / "suggestions.owl").exists()


@pytest.mark.parametrize(("plugin", "method"), [("regions", "box2el"), ("graph", "cate")])
def test_a_plugin_installs_by_itself_from_git(tmp_path, plugin, method):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "plugins", source / "plugins")
    shutil.copy(ROOT / ".gitignore", source)
    run(*PIP, "install", *OFFLINE, "--target", site, f"{git_url(source)}#subdirectory=plugins/{plugin}")
    code = (
        f"import inspect, owlembed.embedding.registry as r; print(inspect.getfile(r.load_method({method!r})))"
    )
    assert run(sys.executable, "-c", code, env=os.environ | {"PYTHONPATH": str(site)}).startswith(str(site))


def test_setup_refuses_an_old_python_and_replaces_an_environment_of_one(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    old = write(
        tmp_path, ".venv/bin/python", '#!/bin/sh\ncase "$2" in *print*) echo 3.9;; *) exit 1;; esac\n'
    )
    new = write(tmp_path, "new", '#!/bin/sh\n[ "$1" = -c ] || { echo "$@" > made; exit 7; }\n')
    for script in (old, new):
        script.chmod(0o755)

    def setup(python):
        environment = os.environ | {"PYTHON": str(python)}
        return subprocess.run(["scripts/setup"], env=environment, capture_output=True, text=True, check=False)

    refused = setup(old)
    assert (refused.returncode, "3.11 or later" in refused.stderr, " is 3.9" in refused.stderr) == (
        1,
        True,
        True,
    )
    assert setup(new).returncode == 7
    assert (tmp_path / "made").read_text() == "-m venv --clear .venv\n"
