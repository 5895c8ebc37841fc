from typing import Annotated, Any

from typer import Option

from owlembed.cli.options import (
    Debug,
    Device,
    Holdout,
    Json,
    RankThing,
    Source,
    Test,
    Valid,
    open_ontology,
    open_split,
    with_read_options,
)
from owlembed.cli.output import print_json, print_table, terminal_progress
from owlembed.cli.settings import Given, assigned, with_training_options
from owlembed.embedding.settings import Settings
from owlembed.ontology.options import ReadOptions
from owlembed.support.errors import UsageError


@with_training_options
@with_read_options
def compare(
    source: Source,
    reading: ReadOptions,
    given: Given,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[:SETTING=VALUE,...]",
            help="A row of the table, such as box2el or transbox:recipe=paper.",
            show_default="transbox",
        ),
    ] = None,
    test: Test = None,
    valid: Valid = None,
    holdout: Holdout = None,
    rank_thing: RankThing = False,
    seeds: Annotated[int, Option(min=1, metavar="N", help="How many times each method is trained.")] = 3,
    device: Device = "auto",
    as_json: Json = False,
    debug: Debug = False,
) -> None:
    """Train several methods with several seeds on one split, and print one table."""
    if (test is None) == (holdout is None):
        raise UsageError("give exactly one of --test FILE and --holdout SHARE")
    shared = given.settings
    rows = _rows(method or ["transbox"], shared)
    with terminal_progress() as progress:
        ontology = open_ontology(source, reading, progress)
        split = open_split(ontology, test, valid, holdout, shared.get("seed", 0), progress).with_all_names(
            rank_thing
        )
        from owlembed.experiments.comparison import compare

        report = compare(
            split.ontology, rows, split.test, split.valid, seeds=seeds, device=device, progress=progress
        )
    return print_json(report) if as_json else _print(report)


def _rows(methods: list[str], shared: dict[str, Any]) -> dict[str, Settings]:
    """A row's own settings must all have an effect, and a shared one must have it on some row."""
    rows = {}
    for row in methods:
        name, _, assignments = row.partition(":")
        own = assigned(assignments.split(",") if assignments else ())
        rows[row] = Settings(**shared | {"method": name} | own)
        rows[row].check_effect(own)
    for setting in shared:
        objections = [settings.why_no_effect(setting) for settings in rows.values()]
        if all(objections):
            raise UsageError(objections[0])
    return rows


def _print(report: dict[str, Any]) -> None:
    tasks = next(iter(report["methods"].values()))["tasks"]
    # With individuals, nf1 is shown as its two parts. A single normal form is `all` already.
    shown = [task for task in tasks if task == "all" or tasks[task]["n"] < tasks["all"]["n"]]
    if "membership" in tasks and "nf1" in shown:
        shown.remove("nf1")
    shown.sort(key=lambda task: task == "all")

    def cell(found: dict[str, Any], task: str, measure: str) -> str:
        if task not in found or found[task]["n"] != tasks[task]["n"]:
            return "-"
        mean, sd = found[task][measure].values()
        return f"{mean:.3f}\n±{sd:.3f}" if report["seeds"] > 1 else f"{mean:.3f}"

    print_table(
        ["filtered MRR", *(">" + task for task in shown), ">hits@10", ">seconds"],
        [
            (
                name,
                *(cell(row["tasks"], task, "mrr") for task in shown),
                cell(row["tasks"], "all", "hits@10"),
                f"{row['seconds']['mean']:.1f}",
            )
            for name, row in report["methods"].items()
        ],
    )
