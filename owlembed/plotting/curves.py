"""Training curves."""

from owlembed.model.model import Model
from owlembed.plotting.canvas import canvas
from owlembed.support.errors import ModelError
from owlembed.support.files import StrPath
from owlembed.support.outputs import check_output

_CURVES = {"loss": "loss", "validation_mrr": "validation MRR, embedding alone"}


def plot_curves(model: Model, output: StrPath) -> None:
    """Draw the loss and, if it was measured, the validation MRR; of an ensemble, the first member's."""
    history, settings = model.history, model.settings
    if not (keys := [key for key in _CURVES if any(key in entry for entry in history)]):
        raise ModelError("the model holds no record of its training; train it again")
    with canvas(check_output(output), 1 + 4 * len(keys), 3.4) as figure:
        title = f"{settings.method}, {settings.recipe} recipe"
        if settings.models > 1:
            title += f", first of {settings.models} models"
        figure.suptitle(title)
        for axes, key in zip(figure.subplots(1, len(keys), sharex=True, squeeze=False)[0], keys, strict=True):
            points = [
                (entry.get("step", i), entry[key]) for i, entry in enumerate(history, 1) if key in entry
            ]
            times, values = zip(*points, strict=True)
            axes.plot(times, values, marker="o" if len(points) <= 30 else "", markersize=4)
            axes.set(xlabel="step" if "step" in history[0] else "pass", ylabel=_CURVES[key])
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
            axes.grid(alpha=0.25)
            if 0 < 100 * min(values) < max(values):
                axes.set_yscale("log")
                axes.yaxis.set_major_formatter("{x:g}")  # the usual labels are mathtext, which is off
            elif min(values) >= 0:
                axes.set_ylim(0, 1.05 * max(values) or 1)
