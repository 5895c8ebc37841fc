import pytest

import owlembed
from owlembed.ontology.own_terms import own_documents
from owlembed.owl.names import short_name
from owlembed.support.errors import UsageError
from tests.helpers import DATA, needs_data, write

PREFIXES = """Prefix(:=<http://boats.example/terms/>) Prefix(up:=<http://upper.example/core#>)
Prefix(obo:=<http://purl.obolibrary.org/obo/>) Prefix(rig:=<http://boats.example/rigging#>)"""
UPPER = "SubClassOf(up:Vehicle up:Object) SubClassOf(up:Tool up:Object) SubClassOf(up:Place up:Object)"


def save(folder, name, iri, body):
    return write(folder, name, f"{PREFIXES} Ontology({f'<{iri}>' if iri else ''} {body})")


def own(path, **options):
    return set(map(short_name, owlembed.load(path, **options).own_classes))


@pytest.mark.parametrize(
    "iri",
    ["http://boats.example/terms/", "https://boats.example/terms.owl", "http://boats.example/terms/all.owl"],
)
@pytest.mark.parametrize("stated", ["", "SubClassOf(:Yawl :Boat)"])
def test_modules_are_own_and_other_imports_are_not(tmp_path, iri, stated):
    save(tmp_path, "upper.owl", "http://upper.example/core", UPPER)
    module = "Import(<http://upper.example/core>) SubClassOf(:Boat up:Vehicle) SubClassOf(:Yawl :Craft)"
    save(tmp_path, "hulls.owl", "http://boats.example/dev/hulls.owl", module)
    root = save(tmp_path, "root.owl", iri, f"Import(<http://boats.example/dev/hulls.owl>) {stated}")
    assert own(root) == {"Boat", "Yawl", "Craft"}
    ontology = owlembed.load(root)
    modules = own_documents(ontology.documents, ontology.own_classes)
    assert [module.path.name for module in modules] == ["root.owl", "hulls.owl"]
    assert ontology.own_terms.note.startswith("3 of 7 classes are taken for the ontology's own (http://boats")


def test_a_root_that_only_gathers_modules_with_namespaces_of_their_own(tmp_path):
    save(tmp_path, "a.owl", "http://boats.example/terms/", "SubClassOf(:Yawl up:Vehicle)")
    save(tmp_path, "b.owl", "http://boats.example/rigging", "SubClassOf(rig:Sheet :Yawl)")
    imports = "Import(<http://boats.example/terms/>) Import(<http://boats.example/rigging>)"
    assert own(save(tmp_path, "all.owl", "http://boats.example/all", imports)) == {"Yawl", "Sheet"}


@pytest.mark.parametrize(
    "iri", ["http://boats.example/terms", "http://boats.example/releases/merged.owl", "urn:boats", None]
)
def test_terms_that_were_merged_in_are_not_own(tmp_path, iri):
    body = f"{UPPER} SubClassOf(:Boat up:Vehicle) SubClassOf(:Yawl :Boat) SubClassOf(:Boat owl:Thing)"
    assert own(save(tmp_path, "merged.owl", iri, body)) == {"Boat", "Yawl"}


def test_an_obo_file_whose_name_is_not_its_prefix(tmp_path):
    links = [("BT:1", "UP:1"), ("BT:2", "BT:1"), ("UP:1", "UP:2"), ("UP:2", "UP:3"), ("UP:3", "UP:4")]
    text = "ontology: boats\n" + "".join(f"[Term]\nid: {sub}\nis_a: {sup}\n" for sub, sup in links)
    assert own(write(tmp_path, "boats.obo", text)) == {"BT_1", "BT_2"}


def test_without_its_imports_a_file_owns_only_what_it_describes(tmp_path):
    body = """Import(<urn:absent>) SubClassOf(:Yawl :Elsewhere) SubClassOf(:Ketch up:Vehicle) SubClassOf(up:Tool :Yawl)
        AnnotationAssertion(rdfs:label :Yawl "yawl") AnnotationAssertion(rdfs:label :Ketch "ketch")"""
    path = save(tmp_path, "edit.owl", "http://boats.example/terms/", body)
    assert own(path, ignore_imports=True) == {"Yawl", "Ketch"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("up", {"Vehicle"}),
        ("UP:", {"Vehicle"}),
        (["<http://upper.example/>"], {"Vehicle"}),
        (["bt", "up"], {"BT_1", "BT_21", "Vehicle"}),
        ("BT_", {"BT_1", "BT_21"}),
        ("obo:BT_", {"BT_1", "BT_21"}),
        ("BT:2", {"BT_21"}),
    ],
)
def test_own_overrides_the_guess(tmp_path, given, expected):
    body = "SubClassOf(:Yawl up:Vehicle) SubClassOf(obo:BT_1 obo:BT_21) SubClassOf(obo:BTX_1 obo:XBT_1)"
    assert own(save(tmp_path, "in.owl", "http://boats.example/terms", body), own=given) == expected


def test_a_prefix_that_matches_nothing_is_refused(tmp_path):
    path = save(tmp_path, "in.owl", None, "SubClassOf(obo:BT_1 obo:BT_2)")
    with pytest.raises(UsageError, match=r"--own TB matches no class; the main prefixes are BT$"):
        owlembed.load(path, own=["BT", "TB"])


@needs_data
@pytest.mark.parametrize(
    ("path", "count", "start"),
    [
        ("industry/oeo/oeo.omn", 1236, "https://openenergyplatform.org/ontology/oeo/"),
        ("industry/cco-merged.ttl.gz", 1394, "https://www.commoncoreontologies.org/"),
        ("industry/gistCore.ttl.gz", 96, "https://w3id.org/semanticarts/ns/ontology/gist/"),
        ("industry/schemaorg.owl.gz", 937, "https://schema.org/"),
        ("industry/schemaorg.jsonld.gz", 955, "https://schema.org/"),
        ("releases/edam-2026.owl.gz", 3526, "http://edamontology.org/"),
        ("releases/maxo-2020.obo.gz", 1049, "http://purl.obolibrary.org/obo/MAXO_"),
        ("small/pizza/pizza.ttl", 99, "http://www.co-ode.org/ontologies/pizza/"),
        ("small/wine/wine.owl", 74, "http://www.w3.org/TR/2003/PR-owl-guide-20031209/wine#"),
    ],
)
def test_public_ontologies_own_their_namespace_and_nothing_else(path, count, start):
    ontology = owlembed.load(DATA / path)
    assert ontology.own_classes == {iri for iri in ontology.entities["C"] if iri.startswith(start)}
    assert len(ontology.own_classes) == count
