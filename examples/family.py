"""The family ontology in two dimensions: TransBox keeps its classes apart, and ELBE cannot.

    python examples/family.py [family.png]

It needs matplotlib and the regions plugin.
"""

import sys
from pathlib import Path

import owlembed
from owlembed.plotting.boxes import draw, role_panel
from owlembed.plotting.canvas import canvas
from owlembed.plotting.scene import scene

family = owlembed.load(Path(__file__).with_name("family.ofn"))
shared = {"dim": 2, "margin": 0, "negatives": 0, "steps": 5000, "rate": 0.02, "device": "cpu"}
transbox = owlembed.train(family, recipe="paper", regularizer=0, least_offset=0.2, **shared)
elbe = owlembed.train(family, method="elbe", **shared)

output = Path(sys.argv[1] if len(sys.argv) > 1 else "family.png")
with canvas(output, 10, 3.6) as figure:
    ours, theirs = scene(family, transbox), scene(family, elbe)
    left, middle, right = figure.subplots(1, 3)
    left.set_title("TransBox: classes")
    middle.set_title("TransBox: roles")
    right.set_title("ELBE: classes")
    draw([(left, ours.shapes), role_panel(middle, ours.roles), (right, theirs.shapes)])
for model in (transbox, elbe):
    print(f"{model.settings.method}: final loss {model.history[-1]['loss']:.1e}")
print(f"Wrote {output}")
