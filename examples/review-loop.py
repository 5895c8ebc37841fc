"""Three rounds of suggest, review and export, with a script in the curator's place.

It accepts the axioms that were left out of the example on purpose, and rejects the rest.
It works in a temporary folder, so that its decisions do not count in your own lists.
"""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import owlembed

examples = Path(__file__).resolve().parent
ontology = owlembed.load(examples / "orchard.obo")
lines = (examples / "orchard-gaps.txt").read_text(encoding="utf-8").splitlines()
wanted = {ontology.parse_axiom(line) for line in lines if not line.startswith("#")}

with TemporaryDirectory() as folder, chdir(folder):
    for number in (1, 2, 3):
        # This finds the model and the decisions of the rounds before by itself.
        suggestions = owlembed.suggest(ontology, kinds=["subclass", "relation"], top=5)
        owlembed.write_review(suggestions, ontology, "orchard.review")

        review = owlembed.open_review("orchard.review", ontology, who="example")
        review.accept(*(row for row in review.pending if row.axiom in wanted))
        review.reject(*review.pending, reason="not one of the gaps")
        print(f"Round {number}")
        for row in suggestions:
            print("  accepted" if row.axiom in wanted else "  rejected", row.text)

        for export in review.export():
            print(f"  {export.path} holds {export.written}, and leaves out {len(export.left_out)}")
