"""Opening the base of an edit."""

import subprocess

import pytest

import owlembed
from owlembed.checking.base import open_base
from owlembed.owl.catalog import catalog_line
from owlembed.support.errors import ReadError
from tests.helpers import axiom, axioms, ofn, write

EDIT = "Import(<http://example.org/parts>) SubClassOf(:Sloop :Boat) SubClassOf(:Ketch :Boat)"
OLD, NEW = "SubClassOf(:Keel :Part)", "SubClassOf(:Keel :Fin)"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Save")


def parts(body):
    return ofn(body, "<http://example.org/parts>")


def catalog(location):
    return f"<catalog>{catalog_line('http://example.org/parts', str(location))}</catalog>"


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my repo" / "src" / "ontology"
    write(folder, "boats-edit.owl", ofn(EDIT))
    return folder


def base_axioms(folder, base="git:HEAD"):
    return open_base(owlembed.load(folder / "boats-edit.owl"), base).axioms - axioms(EDIT)


@pytest.mark.parametrize("place", ["imports/parts.owl", "../mirror/parts.owl", "parts.owl"])
@pytest.mark.parametrize("absolute", [False, True])
def test_a_revision_comes_with_its_own_imports(project, place, absolute):
    file = write(project, place, parts(OLD)).resolve()
    if place != "parts.owl":
        write(project, "catalog-v001.xml", catalog(file.as_uri() if absolute else place))
    commit(project.parents[1])
    write(project, place, parts(NEW))
    assert base_axioms(project) == {axiom(OLD)}


def test_a_revision_is_read_once_unless_git_lacks_an_import(project):
    def base():
        return open_base(owlembed.load(project / "boats-edit.owl"), "git:HEAD", revisions)

    revisions = {}
    commit(project.parents[1])
    write(project, "parts.owl", parts(OLD))
    assert axiom(OLD) in base().axioms
    write(project, "parts.owl", parts(NEW))
    assert axiom(NEW) in base().axioms
    commit(project.parents[1])
    assert base() is base()
    write(project, "parts.owl", parts(OLD))
    commit(project.parents[1])
    assert axiom(OLD) in base().axioms


def test_a_revision_comes_with_its_own_catalog(project):
    old = write(project, "old/parts.owl", parts(OLD))
    write(project, "catalog-v001.xml", catalog("old/parts.owl"))
    commit(project.parents[1])
    old.unlink()
    write(project, "new/parts.owl", parts(NEW))
    write(project, "catalog-v001.xml", catalog("new/parts.owl"))
    assert base_axioms(project) == {axiom(OLD)}


@pytest.mark.parametrize("place", ["mirror/parts.owl", "../../../outside/parts.owl", "parts.owl"])
def test_an_import_that_git_lacks_is_read_where_it_is(project, place):
    if place != "parts.owl":
        write(project, "catalog-v001.xml", catalog(place))
    commit(project.parents[1])
    write(project, place, parts(NEW))
    assert base_axioms(project) == {axiom(NEW)}


def test_a_copy_saved_elsewhere_borrows_the_imports(project, tmp_path):
    write(project, "parts.owl", parts(NEW))
    assert base_axioms(project, write(tmp_path, "copies/base.owl", ofn(EDIT))) == {axiom(NEW)}


def test_errors_name_their_cause(project, tmp_path, monkeypatch):
    def refused(base, message, file="boats-edit.owl"):
        with pytest.raises(ReadError, match=message):
            open_base(owlembed.load(project / file), base)

    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    write(project, "parts.owl", parts(OLD))
    write(project, "broken.owl", ofn("SubClassOf(:A"))
    refused("git:HEAD", "needs .* to be in a git repository")
    commit(project.parents[1])
    refused("absent.owl", "the base absent.owl does not exist")
    for reference in ("mian", "--help", ""):
        refused(f"git:{reference}", f"git:{reference}: unknown revision")
    refused(write(tmp_path, "cars.owl", ofn("SubClassOf(:Van :Car)")), "is another ontology")
    write(project, "new.owl", ofn(OLD))
    refused("git:HEAD", "git:HEAD has no file src/ontology/new.owl", "new.owl")
    write(project, "broken.owl", ofn(OLD))
    refused("git:HEAD", "^git:HEAD:src/ontology/broken.owl, line", "broken.owl")


def test_a_catalog_above_the_file_may_rewrite_addresses(project):
    top = project.parents[1]
    write(
        top,
        "catalog-v001.xml",
        '<catalog><rewriteURI uriStartString="http://example.org/" rewritePrefix="mirror/"/></catalog>',
    )
    write(top, "mirror/parts", parts(OLD))
    commit(top)
    write(top, "mirror/parts", parts(NEW))
    assert base_axioms(project) == {axiom(OLD)}


def test_an_edit_may_add_a_skipped_import_or_take_out_the_last(project):
    write(project, "parts.owl", parts(OLD))
    commit(project.parents[1])
    edit = write(project, "boats-edit.owl", ofn("Import(<urn:absent>)" + EDIT))
    assert axiom(OLD) in open_base(owlembed.load(edit, skip_imports=["urn:absent"]), "git:HEAD").axioms
    write(project, "boats-edit.owl", ofn(EDIT.partition(" ")[2]))
    assert base_axioms(project) == {axiom(OLD)}
