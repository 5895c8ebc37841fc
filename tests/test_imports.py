import gzip

import pytest

import owlembed
from owlembed.support.errors import MissingImportError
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
