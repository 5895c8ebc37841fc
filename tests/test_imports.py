import gzip
import time

import pytest

import owlembed
from owlembed.ontology.snapshot import store_snapshot
from owlembed.support.errors import MissingImportError, ReadError
from tests.helpers import T, axiom, ofn, write


def catalog(entries):
    return f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entries}</catalog>'


@pytest.fixture
def root(tmp_path):
    return write(
        tmp_path, "project/root.owl", ofn("Import(<urn:base>) SubClassOf(:Lamp :Light)", "<urn:root>")
    )


BASE = ofn("Import(<urn:root>) SubClassOf(:Light :Device)", "<urn:base>")


def test_a_catalog_with_groups_escapes_and_a_cycle(root):
    base = write(root.parent, "my imports/b.owl.gz", gzip.compress(BASE.encode()))
    write(
        root.parent,
        "catalog-v001.xml",
        catalog('<group xml:base="my%20imports/"><uri name="urn:base" uri="b.owl.gz"/></group>'),
    )
    ontology = owlembed.load(root)
    assert len(ontology.documents) == 2
    assert ontology.entails("Lamp SubClassOf Device")
    assert ontology.source_of(axiom("SubClassOf(:Light :Device)")) == base
    assert [ontology.source_of(T + name) for name in ("Lamp", "Light")] == [root, base]
    assert ontology.own_classes == {T + "Lamp"}


def test_a_sibling_is_found_by_its_iri_whatever_it_is_called(root):
    write(root.parent, "aaa.owl", ofn("Import(<urn:base>) SubClassOf(:Light :Wrong)", "<urn:other>"))
    write(root.parent, "broken.owl", "Ontology(<urn:base> Sub")
    write(root.parent, "zzz.ofn", BASE)
    assert owlembed.load(root).entities["C"] == {T + name for name in ("Lamp", "Light", "Device")}


def test_a_sibling_of_the_right_name_but_another_iri_is_not_taken(tmp_path):
    write(tmp_path, "base.owl", ofn("SubClassOf(:A :B)", "<http://example.org/unrelated>"))
    with pytest.raises(MissingImportError):
        owlembed.load(write(tmp_path, "root.owl", ofn("Import(<http://example.org/base.owl>)")))


def test_a_missing_import_shows_the_ways_on(cli, root, tmp_path):
    result = cli("normalize", root)
    assert result.code == 1
    assert '<uri name="urn:base" uri=' in result.err
    assert cli("normalize", root, "--ignore-imports", "--json").json["read"] == 1
    write(tmp_path, "elsewhere/base.owl", BASE)
    other = write(tmp_path, "elsewhere/map.xml", catalog('<uri name="urn:base" uri="base.owl"/>'))
    assert cli("normalize", root, "--catalog", other, "--json").json["read"] == 2


def test_a_catalog_entry_that_is_a_url_is_not_fetched(root):
    write(
        root.parent, "catalog-v001.xml", catalog('<uri name="urn:base" uri="http://example.org/base.owl"/>')
    )
    with pytest.raises(MissingImportError):
        owlembed.load(root)


def test_rdf_uses_the_declarations_of_its_imports(tmp_path):
    write(
        tmp_path,
        "base.owl",
        ofn("Declaration(ObjectProperty(:lights)) ObjectPropertyDomain(:lights :Lamp)", "<urn:base>"),
    )
    text = f"<urn:root> <http://www.w3.org/2002/07/owl#imports> <urn:base> . <{T}a> <{T}lights> <{T}b> ."
    assert owlembed.load(write(tmp_path, "root.nt", text)).entails("a Type Lamp")


def test_terms_merged_into_an_obo_release_are_not_its_own(tmp_path):
    text = "ontology: zz\n\n[Term]\nid: ZZ:1\nis_a: OTHER:1\n\n[Term]\nid: OTHER:1\nname: merged in\n"
    assert owlembed.load(write(tmp_path, "zz.obo", text)).own_classes == {
        "http://purl.obolibrary.org/obo/ZZ_1"
    }


CORE = "http://example.org/parts/core.owl"
MAIN = ofn(f"Import(<{CORE}>) SubClassOf(:Lamp :Light)", "<http://example.org/parts/main.owl>")


def core(parent):
    return ofn(f"SubClassOf(:Light :{parent})", f"<{CORE}>")


@pytest.mark.parametrize("right", ["core.owl", "core.ttl", "core.owl.gz"])
def test_the_file_of_the_imports_name_wins(tmp_path, right):
    for name in ("core.2019.owl", "core (1).owl", "a-core.owl", "core.forgotten.ofn"):
        write(tmp_path, name, core("Stale"))
    text = core("Device").encode()
    write(tmp_path, right, gzip.compress(text) if right.endswith(".gz") else text)
    assert owlembed.load(write(tmp_path, "main.owl", MAIN)).documents[1].path.name == right


def test_rivals_are_an_error_unless_they_are_copies(tmp_path):
    main = write(tmp_path, "main.owl", MAIN)
    write(tmp_path, "core.2019.owl", core("Stale"))
    write(tmp_path, "core.2024.owl", core("Device"))
    with pytest.raises(ReadError, match=r"any of .*core\.2019\.owl, .*core\.2024\.owl"):
        owlembed.load(main)
    write(tmp_path, "core.2019.owl", core("Device"))
    assert owlembed.load(main).entails("Lamp SubClassOf Device")


def test_what_forget_wrote_does_not_stand_in_for_its_source(tmp_path):
    write(tmp_path, "core.forgotten.ofn", core("Stale"))
    with pytest.raises(MissingImportError):
        owlembed.load(write(tmp_path, "main.owl", MAIN))


def test_a_module_in_rdf_that_imports_itself(tmp_path):
    owl = "http://www.w3.org/2002/07/owl#"
    write(tmp_path, "module.ttl", f"<{CORE}> a <{owl}Ontology> ; <{owl}imports> <{CORE}> .")
    assert owlembed.load(write(tmp_path, "main.owl", MAIN)).documents[1].iri == CORE


FOLDERS = '<group id="Folder Repository, directory={}, recursive={}, Auto-Update=true, version=2"/>'


@pytest.mark.parametrize(
    ("folder", "entries"),
    [
        ("src", '<rewriteURI uriStartString="http://example.org/" rewritePrefix="wrong/"/>'
                '<rewriteURI uriStartString="http://example.org/parts/" rewritePrefix="lib/deep/"/>'),
        ("src", FOLDERS.format("", "true")),
        ("src", FOLDERS.format("lib/deep", "false")),
        ("src", f'<uri name="{CORE}" uri="gone.owl"/><uri name="{CORE}" uri="lib\\deep\\core.owl"/>'),
        ("src", f'<uri name="{CORE}" uri="http://example.org/moved"/>'
                '<uri name="http://example.org/moved" uri="lib/deep/core.owl"/>'),
        (".", f'<uri name="{CORE}" uri="src/lib/deep/core.owl"/>'),
    ],
    ids=["rewrite", "recursive", "folder", "second-entry", "redirect", "above"],
)  # fmt: skip
def test_the_forms_of_a_catalog(tmp_path, folder, entries):
    write(tmp_path, "src/lib/deep/core.owl", core("Device"))
    write(tmp_path / folder, "catalog-v001.xml", catalog(entries))
    assert owlembed.load(write(tmp_path, "src/main.owl", MAIN)).entails("Lamp SubClassOf Device")


def test_the_nearest_catalog_wins_and_none_outside_the_checkout_counts(tmp_path):
    main = write(tmp_path, "repo/src/main.owl", MAIN)
    write(tmp_path, "outer.owl", core("Stale"))
    write(tmp_path, "catalog-v001.xml", catalog(f'<uri name="{CORE}" uri="outer.owl"/>'))
    write(tmp_path, "repo/inner.owl", core("Device"))
    inner = write(tmp_path, "repo/catalog-v001.xml", catalog(f'<uri name="{CORE}" uri="inner.owl"/>'))
    assert owlembed.load(main).entails("Lamp SubClassOf Device")
    inner.unlink()
    (tmp_path / "repo/.git").mkdir()
    with pytest.raises(MissingImportError):
        owlembed.load(main)


@pytest.fixture
def two_missing(tmp_path):
    write(tmp_path, "core.owl", ofn("Import(<urn:far>) SubClassOf(:Light :Device)", f"<{CORE}>"))
    return write(tmp_path, "main.owl", ofn(f"Import(<{CORE}>) Import(<urn:near>) SubClassOf(:Lamp :Light)"))


def test_all_missing_imports_are_named_at_once(cli, two_missing):
    message = cli("normalize", two_missing).err
    assert '<uri name="urn:far"' in message
    assert '<uri name="urn:near"' in message


def test_skipping_imports(cli, two_missing):
    with pytest.raises(MissingImportError, match="urn:far") as error:
        owlembed.load(two_missing, skip_imports="urn:near")
    assert "urn:near" not in str(error.value)
    skip = ["--skip-import", "urn:near", "<urn:far>"]
    assert cli("normalize", two_missing, *skip, "--json").json["read"] == 2
    typo = cli("normalize", two_missing, *skip, "urn:fra")
    assert typo.code == 2
    assert "urn:fra matches no import" in typo.err
    assert cli("enhance", two_missing, *skip, "-o", "out.ofn").code == 0
    assert owlembed.load("out.ofn", ignore_imports=True).documents[0].imports == ["urn:far", "urn:near"]


def test_the_cache_follows_the_options_and_the_folders_of_a_catalog(tmp_path, monkeypatch):
    monkeypatch.setenv("OWLEMBED_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("owlembed.support.cache.SMALLEST", 0)
    write(tmp_path, "src/catalog-v001.xml", catalog(FOLDERS.format("", "true")))
    write(tmp_path, "src/lib/old.owl", core("Stale"))
    main = write(tmp_path, "src/main.owl", MAIN)
    time.sleep(0.02)  # a file that is as new as the reading is not cached
    assert store_snapshot(owlembed.load(main))
    assert owlembed.load(main).cache.started
    assert len(owlembed.load(main, skip_imports=[CORE]).documents) == 1
    write(tmp_path, "src/lib/core.owl", core("Device"))
    assert owlembed.load(main).entails("Lamp SubClassOf Device")
