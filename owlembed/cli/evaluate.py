from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from owlembed.cli.options import (
    Debug,
    Device,
    Holdout,
    Json,
    ModelFolder,
    RankThing,
    Source,
    Test,
    Valid,
    open_ontology,
    open_split,
    with_read_options,
)
from owlembed.cli.output import print_json, print_table, terminal_progress
from owlembed.cli.settings import Given, with_training_options
from owlembed.embedding.settings import Settings
from owlembed.logic.terms import Compound, functional
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError
from owlembed.support.files import write_text
from owlembed.support.progress import Progress

if TYPE_CHECKING:
    from owlembed.model.model import Model
    from owlembed.ontology.ontology import Ontology


def _model(
    ontology: "Ontology",
    valid: list[Compound],
    folder: Path | None,
    given: dict[str, Any],
    device: str,
    progress: Progress,
    for_lists: bool = False,
) -> "Model":
    """The model named, or the default one if it fits ontology and options, or else a new one."""
    from owlembed.model.folder import holds_model
    from owlembed.model.model import default_folder, load_model
    from owlembed.model.train import train

    if folder:
        return load_model(folder, device)
    if holds_model(saved := default_folder(ontology)):
        model = load_model(saved, device)
        own = vars(model.settings)
        if model.fits(ontology) and all(
            own[name] == value for name, value in given.items() if (name, value) != ("ranker", False)
        ):
            changes = ", ".join(
                f"{name}={value}" for name, value in own.items() if value != getattr(Settings, name)
            )
            progress.note(f"measuring the model in {saved}" + (f" ({changes})" if changes else ""))
            return model
    progress.note("training a model for this measurement; it is not saved")
    return train(ontology, valid=valid, device=device, survey=for_lists, progress=progress, **given)


def _complex_set(
    ontology: "Ontology", test: Path | None, save: Path | None, seed: int, progress: Progress
) -> list[Compound]:
    from owlembed.experiments.complex_set import complex_axioms
    from owlembed.ontology.axiom_list import read_axioms

    progress.step("Forgetting classes")
    axioms = read_axioms(test, ontology) if test else complex_axioms(ontology, seed=seed)
    if save:
        write_text(save, "".join(functional(axiom) + "\n" for axiom in axioms))
    return axioms


@with_training_options
@with_read_options
def evaluate(
    source: Source,
    reading: ReadOptions,
    given: Given,
    test: Test = None,
    valid: Valid = None,
    holdout: Holdout = None,
    later: Annotated[
        Path | None, Option(metavar="RELEASE", help="Check the suggestions against a later release.")
    ] = None,
    complex_tasks: Annotated[
        bool,
        Option("--complex", help="Rank complex axioms: those of --test, or else ones made by forgetting."),
    ] = False,
    save_test: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the test set of --complex, to pass as --test.")
    ] = None,
    rank_thing: RankThing = False,
    text: Annotated[bool, Option(help="With --later: use the text models, if they were downloaded.")] = True,
    model: ModelFolder = None,
    device: Device = "auto",
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Measure a model on held-out axioms, on complex ones, or against a later release."""
    chosen = given.settings
    settings, ranker = Settings.chosen(chosen), chosen.get("ranker", True)
    if sum([test is not None or complex_tasks, holdout is not None, later is not None]) != 1:
        raise UsageError("give exactly one of --test FILE, --holdout SHARE, --later RELEASE and --complex")
    if model and (holdout is not None or rank_thing):
        raise UsageError("--holdout and --rank-thing train on a changed ontology; leave out --model")
    changed = {name for name in chosen if getattr(settings, name) != getattr(Settings, name)}
    if complex_tasks:
        changed.discard("seed")  # it also picks the test set
    if model and changed - {"ranker"}:
        raise UsageError(
            "--dim, --seed, --no-words and the like set up training, so they do not go with --model"
        )
    if save_test and not complex_tasks:
        raise UsageError("--save-test goes with --complex")
    if (valid or rank_thing) and (later or complex_tasks):
        raise UsageError("--valid and --rank-thing go with held-out axioms, not with --later or --complex")
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress)
        if later:
            from owlembed.experiments.later import evaluate_later

            release = open_ontology(later, replace(reading, catalog=None), progress)
            trained = _model(ontology, [], model, chosen, device, progress, for_lists=True)
            report = evaluate_later(
                ontology, trained, release, ranker=ranker, text=text, device=device, progress=progress
            )
        elif complex_tasks:
            from owlembed.experiments.complex import evaluate_complex

            if save_test:
                ontology.output_path(save_test, inputs=[test, given.file])
            axioms = _complex_set(ontology, test, save_test, settings.seed, progress)
            trained = _model(ontology, [], model, chosen | {"ranker": False}, device, progress)
            report = evaluate_complex(ontology, trained, axioms, progress=progress)
        else:
            from owlembed.experiments import heldout

            split = open_split(ontology, test, valid, holdout, settings.seed, progress)
            ontology, axioms, known = split.with_all_names(rank_thing) if rank_thing else split
            trained = _model(ontology, known, model, chosen, device, progress)
            report = heldout.evaluate(ontology, trained, axioms, known, ranker=ranker, progress=progress)
    return print_json(report) if as_json else _print(report)


def _cell(key: str, value: float | None) -> object:
    if value is None:
        return "-"
    if isinstance(value, int):
        return value
    return f"{value:,.0f}" if "rank" in key else f"{value:.3f}"


def _cells(measures: dict[str, Any], keys: list[str]) -> list[object]:
    return [_cell(key, measures.get(key)) for key in keys]


def _print(report: dict[str, Any]) -> None:
    if "later" in report:
        keys = ["added", "hits@1", "hits@10", "mrr", "confirmed@100", "confirmed@1000"]
        kinds = report["later"] | {
            "new term": report["new_terms"],
            "with definition": report["defined_new_terms"],
        }
        return print_table(
            ["kind", *(">" + key for key in keys)], [(kind, *_cells(m, keys)) for kind, m in kinds.items()]
        )
    keys = ["mrr", "hits@1", "hits@10", "hits@100", "median_rank", "mean_rank", "auc"]
    for ranks in ("raw", "filtered"):
        rows = [(task, found["n"], *_cells(found[ranks], keys)) for task, found in report["tasks"].items()]
        print_table([ranks, ">n", *(">" + key.removesuffix("_rank") for key in keys)], rows)
    return None
