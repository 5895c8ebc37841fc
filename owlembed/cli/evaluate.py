from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from owlembed.cli.options import (
    Catalog,
    Debug,
    Device,
    Dim,
    IgnoreImports,
    Json,
    ModelFolder,
    Ranker,
    Seed,
    Source,
    Words,
    open_ontology,
)
from owlembed.cli.output import print_json, print_table, terminal_progress
from owlembed.errors import UsageError
from owlembed.runtime import Progress
from owlembed.settings import Settings

if TYPE_CHECKING:
    from owlembed.model import Model
    from owlembed.ontology import Ontology


def _model(
    ontology: "Ontology", folder: Path | None, settings: Settings, device: str, progress: Progress
) -> "Model":
    """The model named, or the default one if it fits ontology and options, or else a new one."""
    from owlembed.model import default_folder, load_model
    from owlembed.training import train

    if folder:
        return load_model(folder, device)
    if (saved := default_folder(ontology)).exists():
        model = load_model(saved, device)
        asked = [
            name for name in ("dim", "seed", "words") if getattr(settings, name) != getattr(Settings, name)
        ]
        if model.fingerprint == ontology.fingerprint and all(
            getattr(model.settings, n) == getattr(settings, n) for n in asked
        ):
            progress.note(f"measuring the model in {saved}")
            return model
    progress.note("training a model for this measurement; it is not saved")
    return train(ontology, settings, device=device, progress=progress)


def _validation_file(test: Path) -> Path | None:
    beside = test.with_name(test.name.replace("test", "valid"))
    return beside if beside != test and beside.is_file() else None


def evaluate(
    source: Source,
    test: Annotated[
        Path | None, Option(metavar="FILE", help="Rank these axioms, which ONT does not state.")
    ] = None,
    valid: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="More true axioms to filter out.",
            show_default="the 'valid' file beside a 'test' file",
        ),
    ] = None,
    holdout: Annotated[
        float | None, Option(metavar="SHARE", help="Hold out this share of ONT's normal forms, such as 0.1.")
    ] = None,
    later: Annotated[
        Path | None, Option(metavar="RELEASE", help="Check the suggestions against a later release.")
    ] = None,
    model: ModelFolder = None,
    ranker: Ranker = True,
    words: Words = True,
    dim: Dim = Settings.dim,
    device: Device = "auto",
    seed: Seed = Settings.seed,
    catalog: Catalog = None,
    ignore_imports: IgnoreImports = False,
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Measure a model on held-out axioms, or against a later release."""
    settings = Settings(dim=dim, seed=seed, words=words, ranker=ranker)
    if [test, holdout, later].count(None) != 2:
        raise UsageError("give exactly one of --test FILE, --holdout SHARE and --later RELEASE")
    if model and holdout is not None:
        raise UsageError("--holdout trains its own model, since a saved one has seen the held-out axioms")
    if model and settings != Settings(ranker=ranker):
        raise UsageError("--dim, --seed and --no-words set up training, so they do not go with --model")
    if valid and not test:
        raise UsageError("--valid goes with --test")
    with terminal_progress() as progress:
        ontology = open_ontology(source, catalog, ignore_imports, progress)
        from owlembed.axiom_list import read_axioms
        from owlembed.evaluation import heldout
        from owlembed.evaluation.later import evaluate_later

        if later:
            release = open_ontology(later, None, ignore_imports, progress)
            trained = _model(ontology, model, settings, device, progress)
            report = evaluate_later(ontology, trained, release, ranker=ranker, progress=progress)
        else:
            known = []
            if test:
                axioms = read_axioms(test, ontology)
                if valid := valid or _validation_file(test):
                    progress.note(f"filtered ranks also leave out the answers in {valid}")
                    known = read_axioms(valid, ontology)
            else:
                ontology, axioms = heldout.holdout(ontology, holdout or 0, seed)
            trained = _model(ontology, model, settings, device, progress)
            report = heldout.evaluate(ontology, trained, axioms, known, ranker=ranker, progress=progress)
    return print_json(report) if as_json else _print(report)


def _cells(measures: dict[str, Any], keys: list[str]) -> list[object]:
    values = [measures.get(key) for key in keys]
    return [
        "-" if v is None else v if isinstance(v, int) else f"{v:,.0f}" if "rank" in k else f"{v:.3f}"
        for k, v in zip(keys, values, strict=True)
    ]


def _print(report: dict[str, Any]) -> None:
    if "later" in report:
        keys = ["added", "hits@1", "hits@10", "mrr", "confirmed@100", "confirmed@1000"]
        kinds = report["later"] | {"new term": report["new_terms"]}
        return print_table(
            ["kind", *(">" + key for key in keys)], [(kind, *_cells(m, keys)) for kind, m in kinds.items()]
        )
    keys = ["mrr", "hits@1", "hits@10", "hits@100", "median_rank", "mean_rank", "auc"]
    for ranks in ("raw", "filtered"):
        rows = [(task, found["n"], *_cells(found[ranks], keys)) for task, found in report["tasks"].items()]
        print_table([ranks, ">n", *(">" + key.removesuffix("_rank") for key in keys)], rows)
    return None
