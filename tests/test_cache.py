import os
import shutil

import pytest

import owlembed
from owlembed.ontology.snapshot import store_snapshot
from owlembed.support import cache
from tests.helpers import ORCHARD, ofn, write
from tests.test_judge import CREW


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "SMALLEST", 0)
    return tmp_path / "cache"


def opened(path, **options):
    """The ontology, and whether it came from the cache. It is there for the next time."""
    ontology = owlembed.load(path, **options)
    hit = ontology.cache.started
    store_snapshot(ontology)
    return ontology, hit


def test_a_cached_ontology_answers_as_a_fresh_one(orchard, model_folder):
    questions = [
        {},
        {"query": "jam and made_from some pome"},
        {"new_term": "fig jam"},
        {"kinds": ["definition"]},
    ]

    def answers():
        ontology, model = owlembed.load(ORCHARD), owlembed.load_model(model_folder)
        return ontology.cache.started, [owlembed.suggest(ontology, model, **q) for q in questions]

    (first_hit, first), (second_hit, second) = answers(), answers()
    assert (first_hit, second_hit) == (False, True)
    assert first == second
    cached = owlembed.load(ORCHARD)
    assert (cached.names.synonyms, cached.names.definitions) == (
        orchard.names.synonyms,
        orchard.names.definitions,
    )
    assert cached.explain("plum SubClassOf fruit") == orchard.explain("plum SubClassOf fruit")


def test_content_decides_and_not_size_or_date(tmp_path):
    path = write(tmp_path, "data/a.ofn", ofn("SubClassOf(:A :B)"))
    before = path.stat()
    assert not opened(path)[1]
    os.utime(path)
    assert opened(path)[1]
    path.write_text(ofn("SubClassOf(:A :C)"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert opened(path)[0].entails("A SubClassOf C")


def test_imports_and_catalogs_count(tmp_path):
    root = write(tmp_path, "data/root.ofn", ofn("Import(<urn:base>) SubClassOf(:A :B)"))
    for name in "CD":
        base = write(tmp_path, f"lib/{name}.ofn", ofn(f"SubClassOf(:B :{name})", "<urn:base>"))
        catalog = write(tmp_path, "lib/c.xml", f'<catalog><uri name="urn:base" uri="{name}.ofn"/></catalog>')
        assert opened(root, catalog=catalog)[0].entails(f"A SubClassOf {name}")
        assert opened(root, catalog=catalog)[1]
    base.write_text(ofn("SubClassOf(:B :E)", "<urn:base>"))
    assert opened(root, catalog=catalog)[0].entails("A SubClassOf E")
    assert len(opened(root, ignore_imports=True)[0].axioms) == 1
    with pytest.raises(owlembed.OwlembedError, match="not on this machine"):
        opened(root)


def test_a_file_that_changes_while_it_is_open_is_not_kept(tmp_path):
    path = write(tmp_path, "data/a.ofn", ofn("SubClassOf(:A :B)"))
    ontology = owlembed.load(path)
    path.write_text(ofn("SubClassOf(:A :C)"))
    assert store_snapshot(ontology) is None
    assert owlembed.load(path).entails("A SubClassOf C")


@pytest.mark.parametrize(
    "harm",
    [lambda data: data[: len(data) // 2], lambda data: data.replace(b"plum", b"plug")],
    ids=["cut", "changed"],
)
def test_a_damaged_entry_is_made_again(folder, harm):
    opened(ORCHARD)
    (part,) = folder.glob("*/*ontology.pickle")
    part.write_bytes(harm(part.read_bytes()))
    assert [opened(ORCHARD)[1] for _ in range(2)] == [False, True]


def test_the_cache_is_private_bounded_and_optional(folder, tmp_path, monkeypatch):
    for number in range(12):
        opened(write(tmp_path, f"data/{number}.ofn", ofn("SubClassOf(:A :B)")))
    assert [entry.stat().st_mode & 0o777 for entry in folder.iterdir()] == [0o700] * 8
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert opened(ORCHARD)[0].entails("plum SubClassOf fruit")
    monkeypatch.setenv(cache.VARIABLE, "off")
    assert store_snapshot(owlembed.load(ORCHARD)) is None


def test_any_spelling_of_the_path_finds_the_entry(tmp_path, monkeypatch):
    base = write(tmp_path, "data/base.ofn", ofn("SubClassOf(:B :C)", "<urn:base>"))
    write(tmp_path, "data/root.ofn", ofn("Import(<urn:base>) SubClassOf(:A :B)"))
    opened("data/root.ofn")
    monkeypatch.chdir("data")
    ontology, hit = opened("root.ofn")
    assert (hit, str(ontology.path)) == (True, "root.ofn")
    assert ontology.documents[1].path.samefile(base)


def test_a_namesake_in_a_new_working_folder_does_not_vouch_for_the_entry(tmp_path, monkeypatch):
    path = write(tmp_path, "a.ofn", ofn("SubClassOf(:A :B)"))
    write(tmp_path, "other/a.ofn", ofn("SubClassOf(:X :Y)"))
    ontology = owlembed.load("a.ofn")
    monkeypatch.chdir("other")
    store_snapshot(ontology)
    path.write_text(ofn("SubClassOf(:A :C)"))
    assert owlembed.load(path).entails("A SubClassOf C")


@pytest.mark.parametrize("word", ["OFF", "0", "false", "No", " off "])
def test_every_way_to_say_off(tmp_path, monkeypatch, word):
    monkeypatch.setenv(cache.VARIABLE, word)
    assert store_snapshot(owlembed.load(ORCHARD)) is None
    assert not list(tmp_path.iterdir())


class Planted:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("fault", ["file", "folder", "owner", "link", None])
def test_what_another_user_can_write_is_never_unpickled(folder, tmp_path, monkeypatch, fault):
    opened(ORCHARD)
    (part,) = folder.glob("*/sources.pickle")
    cache._dump(Planted(), part)
    if fault == "file":
        part.chmod(0o666)
    elif fault == "folder":
        part.parent.chmod(0o770)
    elif fault == "owner":
        monkeypatch.setattr(os, "geteuid", lambda: part.stat().st_uid + 1)
    elif fault == "link":
        part.symlink_to(part.rename(tmp_path / "elsewhere"))
    assert owlembed.load(ORCHARD).entails("plum SubClassOf fruit")
    assert (tmp_path / "ran").exists() == (fault is None)


def test_a_lax_umask_still_gives_a_cache():
    before = os.umask(0)
    try:
        assert [opened(ORCHARD)[1] for _ in range(2)] == [False, True]
    finally:
        os.umask(before)


def test_only_entries_are_deleted(folder, tmp_path):
    others = [write(folder, f"{name}/notes.pickle", "mine") for name in ("entry-2019", "entry-" + "a" * 24)]
    for number in range(12):
        opened(write(tmp_path, f"data/{number}.ofn", ofn("SubClassOf(:A :B)")))
    assert all(path.exists() for path in others)


def test_another_installation_has_entries_of_its_own(monkeypatch):
    opened(ORCHARD)
    with monkeypatch.context() as other:
        other.setattr(cache, "_code", lambda: "another Python")
        other.setattr(cache.pickle, "loads", lambda *_, **__: pytest.fail("a foreign entry was opened"))
        assert not opened(ORCHARD)[1]
    assert opened(ORCHARD)[1]


def test_a_cached_judge_gives_the_same_verdicts(folder, tmp_path):
    path = write(tmp_path, "data/crew.ofn", ofn(CREW))
    for _ in range(3):
        assert opened(path)[0].check("Ketch SubClassOf sailedBy some Cove") == "incoherent"
    assert len(list(folder.glob("*/*judge.pickle"))) == 1
