"""The curator's guide and the example loop run as they are written."""

import re
import runpy
import shlex
import shutil

import owlembed
from tests.helpers import ROOT
from tests.test_review_folder import orchard_with_obo_iris, outcome, sheet


def test_the_guide_leads_from_an_edit_file_to_a_merged_change(cli, oracle, tmp_path):
    example = owlembed.load(orchard_with_obo_iris("examples/orchard.obo"))
    owlembed.train(example, dim=16, ranker=False).save("orchard-edit.owlembed")
    before, after = (ROOT / "docs" / "curating.md").read_text().split("## 4. Merge")
    source, folder = tmp_path / "orchard-edit.obo", tmp_path / "orchard-edit.review"

    def run(text):
        for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
            program, *arguments = shlex.split(line)
            if program == "cp":
                shutil.copy(*arguments)
            else:
                result = cli(*arguments)
                assert (program, result.code) == ("owlembed", 0), result.err
        return result

    assert "coherent together under OWL 2 DL" in run(before).out
    accepted = owlembed.load(folder / "accepted.owl").axioms
    oracle.ask("merge", source, folder / "accepted.owl")
    assert len(accepted) == 3
    assert accepted <= owlembed.load(source).axioms
    assert "'walnut oil' SubClassOf 'nut oil'" not in run(after).out
    report = outcome(cli, folder=folder)
    assert (len(report["accepted"]), len(report["rejected"]), len(sheet(folder))) == (3, 1, 8)
    assert report["exports"][0]["axioms"] == 0


def test_the_example_loop(tmp_path, capsys):
    names = runpy.run_path(str(ROOT / "examples" / "review-loop.py"))
    shown = re.findall(r"(?:accepted|rejected) (.*)", capsys.readouterr().out)
    assert len(set(shown)) == len(shown) == 15
    assert {entry.axiom for entry in names["review"].accepted} == names["wanted"]
    assert not list(tmp_path.iterdir())
