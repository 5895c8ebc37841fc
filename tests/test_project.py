"""owlembed.toml."""

import shutil

import pytest

import owlembed
from tests.helpers import ORCHARD, ofn, write


def test_standing_options_apply_unless_others_are_given(cli, model_folder, tmp_path, monkeypatch):
    write(tmp_path, "repo/owlembed.toml", "\ufefftop = 7\r\n[suggest]\r\ntop = 2\r\nkind = 'definition'\r\n")
    (tmp_path / "repo/src").mkdir()
    source = shutil.copy(ORCHARD, tmp_path / "repo/src")

    def kinds(*options):
        found = cli("suggest", source, "--model", model_folder, "--json", *options).json
        return [row["kind"] for row in found["suggestions"]]

    assert kinds() == ["definition"] * 2
    assert kinds("--top", 1, "--kind", "subclass") == ["subclass"]
    monkeypatch.setenv("OWLEMBED_TOML", "off")
    assert len(kinds()) == 20


def test_reading_options_serve_the_workspace_too(cli, tmp_path):
    write(tmp_path, "repo/lib/base.ofn", ofn("SubClassOf(:B :C)", "<urn:base>"))
    write(tmp_path, "repo/lib/c.xml", '<catalog><uri name="urn:base" uri="base.ofn"/></catalog>')
    write(tmp_path, "repo/owlembed.toml", 'catalog = "lib/c.xml"')
    source = write(tmp_path, "repo/src/a.ofn", ofn("Import(<urn:base>) SubClassOf(:A :B)"))
    assert (
        cli("reason", source, "--check", "A SubClassOf C", "--json").json["checked"][0]["verdict"]
        == "entailed"
    )
    assert owlembed.Workspace(source).judge("A SubClassOf C") == "entailed"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('output = "/etc/x"', "'output' is not a standing option"),
        ("[mcp]\nallow-write = true", "'allow-write' is not a standing option"),
        ('top = "many"', "top must be a number"),
        ("own = [1]", "own must be a list of texts"),
        ("top = ", "not valid TOML"),
    ],
)
def test_a_bad_file_is_named(cli, tmp_path, text, message):
    write(tmp_path, "owlembed.toml", text)
    result = cli("reason", write(tmp_path, "a.ofn", ofn("SubClassOf(:A :B)")))
    assert (result.code, "owlembed.toml" in result.err, message in result.err) == (1, True, True)
