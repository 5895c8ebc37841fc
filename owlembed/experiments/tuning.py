"""Searches settings on validation data with Optuna. Workers that name one storage share a study."""

import hashlib
import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from owlembed.embedding.plugins import DEFAULT_METHOD
from owlembed.embedding.registry import load_method
from owlembed.embedding.settings import Recipe, Settings
from owlembed.experiments import heldout
from owlembed.logic.terms import Compound, functional
from owlembed.model.train import train
from owlembed.ontology.ontology import Ontology
from owlembed.support.errors import ModelError, OwlembedError, UsageError
from owlembed.support.files import StrPath, write_text
from owlembed.support.process import free_last_run
from owlembed.support.progress import SILENT, Prefixed, Progress

if TYPE_CHECKING:
    from optuna import Study, Trial

Space = Mapping[str, Any]
"""For each setting a list of choices, or a range such as {"low": 0.01, "high": 1, "log": true}."""
Point = dict[str, Any]

PAPER_GRID = {"dim": [25, 50, 100, 200], "margin": [0, 0.05, 0.1, 0.15], "rate": [0.0005, 0.005, 0.01]}
TRIALS, _RANDOM_TRIALS, _LARGEST_GRID, _ATTEMPTS = 20, 6, 100_000, 4


@dataclass(frozen=True)
class Tuning:
    study: str
    storage: str
    """Its URL, without the password."""
    space: Space
    trials: list[dict[str, Any]]
    """Each finished trial's `number`, `settings` and `mrr`, best first. A failed one's `mrr` is None."""
    settings: Point
    """The best trial's settings with the fixed ones, as `train` takes them."""


def default_space(base: Settings) -> Space:
    """Ranges around the defaults of the method and recipe."""
    space: dict[str, Any] = {"dim": [base.dim // 2, base.dim, 2 * base.dim]}
    if base.recipe == Recipe.RANKING:
        return space | {
            "rate": {"low": base.rate / 4, "high": 4 * base.rate, "log": True},
            "dropout": {"low": 0.0, "high": 0.5},
            "batch": [base.batch // 4, base.batch // 2, base.batch, 2 * base.batch],
        }
    space |= {
        "rate": {"low": base.rate / 10, "high": 10 * base.rate, "log": True},
        "margin": {"low": base.margin - 0.15, "high": base.margin + 0.15},
        "negatives": [base.negatives, 2 * base.negatives, 4 * base.negatives],
    }
    own = ("regularizer", "distance") if base.method == DEFAULT_METHOD else load_method(base.method).defaults
    for name in ("regularizer", "distance"):  # not every method reads these
        if name in own:
            space[name] = {"low": 0.0, "high": 2 * getattr(base, name)}
    return space


def _checked_space(space: str | Space, fixed: Point) -> Space:
    """The space without the fixed settings. Whatever it can propose is valid."""
    if space == "default":
        space = default_space(Settings(**fixed))
    elif space == "paper":
        space = PAPER_GRID
    elif isinstance(space, str):
        raise UsageError(f"unknown space {space!r}; choose default or paper, or give one as a .json file")
    if unsearchable := sorted(space.keys() & {"method", "recipe", "seed"}):
        raise UsageError(f"{unsearchable[0]} cannot be searched; `owlembed compare` measures its effect")
    found: dict[str, Any] = {}
    for name in sorted(space.keys() - fixed.keys()):
        match options := space[name]:
            case [_, *_]:
                values = list(options)
            case {"low": int() | float() as low, "high": int() | float() as high, **more} if (
                low < high and more.keys() <= {"log"} and (low > 0 or not more.get("log"))
            ):
                values = [low, high]
            case _:
                raise UsageError(
                    f'{name} needs choices such as [1, 2], or a range such as {{"low": 1, "high": 9}}; '
                    'with "log": true it must start above 0'
                )
        values = [getattr(Settings.chosen(fixed | {name: value}), name) for value in values]
        values = list(dict.fromkeys(json.loads(json.dumps(values))))  # as a storage gives them back
        found[name] = values
        if isinstance(options, Mapping):
            found[name] = {"low": values[0], "high": values[1], "log": bool(options.get("log"))}
    if not found:
        raise UsageError("there is nothing to search: the space is empty, or all of its settings are fixed")
    return found


def _open_study(storage: str, name: str) -> tuple["Study", str]:
    try:
        import optuna
        from sqlalchemy import exc, make_url
    except ImportError:
        raise OwlembedError(
            "tuning needs Optuna, which is owlembed's extra `tune`; run `pip install optuna`"
        ) from None
    try:
        url = make_url(storage)
    except (exc.ArgumentError, ValueError):
        raise UsageError("the storage must be a database URL, such as sqlite:///study.db") from None
    options = {"connect_args": {"timeout": 60}} if url.get_backend_name() == "sqlite" else {}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        for attempt in range(_ATTEMPTS):  # workers that start together race to make the tables
            time.sleep(0.2 * attempt)
            try:
                database = optuna.storages.RDBStorage(storage, options)
                study = optuna.create_study(
                    storage=database, study_name=name, direction="maximize", load_if_exists=True
                )
                return study, str(url)
            except (exc.SQLAlchemyError, optuna.exceptions.StorageInternalError, ImportError) as problem:
                cause = str(problem.__cause__ or problem).partition("\n")[0]
    finally:
        optuna.logging.set_verbosity(verbosity)
    raise OwlembedError(f"cannot open the storage {url} ({cause}); check --storage and its database's driver")


def _propose(trial: "Trial", space: Space, seed: int, planned: Point | None) -> Point:
    """The planned point, or else TPE's. Its seed is the trial's own, or workers would propose alike."""
    from optuna.samplers import RandomSampler, TPESampler

    class Planned(RandomSampler):
        def sample_independent(self, study: Any, trial: Any, param_name: str, param_distribution: Any) -> Any:
            return planned and planned[param_name]

    own_seed = (1_000_003 * seed + trial.number) % (1 << 32)
    trial.study.sampler = Planned() if planned else TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=own_seed)
    for name, options in space.items():
        if isinstance(options, list):
            trial.suggest_categorical(name, options)
        elif isinstance(options["low"], int):
            trial.suggest_int(name, **options)
        else:
            trial.suggest_float(name, **options)
    return trial.params


def _plan(space: Space, base: Settings) -> tuple[list[Point], bool]:
    """The points to be tried for certain, and whether they are all: a whole grid, or else the defaults."""
    if all(isinstance(options, list) for options in space.values()):
        if prod(map(len, space.values())) > _LARGEST_GRID:
            raise UsageError(f"the grid has over {_LARGEST_GRID:,} points; give some settings as ranges")
        grid = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
        # Shuffled, so that a search that is cut short has varied every setting.
        return sorted(grid, key=lambda point: _digest([base.seed, point])), True
    point = {name: getattr(base, name) for name in space}
    inside = all(_allows(options, point[name]) for name, options in space.items())
    return [point] if inside else [], False


def _allows(options: Any, value: Any) -> bool:
    if isinstance(options, list):
        return value in options
    return options["low"] <= value <= options["high"]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _finished(study: "Study", is_grid: bool) -> list[dict[str, Any]]:
    """Best first. An interrupted trial does not count, and two workers' trials of a grid point count once."""
    found = {
        _digest(trial.params if is_grid else trial.number): {
            "number": trial.number,
            "settings": trial.params,
            "mrr": trial.value,
        }
        for trial in reversed(study.get_trials(deepcopy=False))
        if trial.state.name in ("COMPLETE", "PRUNED")
    }
    return sorted(found.values(), key=lambda trial: (-(trial["mrr"] or 0), trial["number"]))


def tune(
    ontology: Ontology,
    *,
    valid: Iterable[Compound] | None = None,
    holdout: float = 0.1,
    space: str | Space = "default",
    trials: int | None = None,
    storage: str | None = None,
    output: StrPath | None = None,
    device: str = "auto",
    progress: Progress = SILENT,
    **fixed: Any,
) -> Tuning:
    """Search for the settings with the best filtered MRR on `valid`, or else on a share held out.

    Keyword arguments such as `dim=100` fix a setting. It stops once the study has `trials` finished trials,
    by any worker and in any run. `output` holds the best settings so far, as JSON.
    """
    base = Settings.chosen(fixed)
    fixed = {name: getattr(base, name) for name in ("method", "recipe", *fixed)}
    space, path = _checked_space(space, fixed), ontology.output_path(output) if output else None
    plan, is_grid = _plan(space, base)
    if trials is not None and trials < 1:
        raise UsageError("trials must be at least 1")
    wanted = min(trials or len(plan), len(plan)) if is_grid else trials or TRIALS
    storage = storage or "sqlite:///" + re.sub(r"[^\w.-]", "_", ontology.stem) + ".tuning.db"
    known, held_out = (
        heldout.holdout(ontology, holdout, base.seed) if valid is None else (ontology, list(valid))
    )
    questions = heldout.Questions(known.forms, held_out, (), progress)
    key = _digest([ontology.fingerprint, sorted(map(functional, held_out)), asdict(base), space])
    study, shown = _open_study(storage, f"{base.method}-{base.recipe}-{key}")
    from optuna.trial import TrialState

    if earlier := len(_finished(study, is_grid)):
        progress.note(f"the study in {shown} has {earlier:,} of {wanted:,} trials already")
    while True:
        done = _finished(study, is_grid)
        best = fixed | done[0]["settings"] if done and done[0]["mrr"] else None
        if path and best:
            write_text(path, json.dumps(best, indent=1) + "\n")
        if len(done) >= wanted:
            break
        trial, tried = study.ask(), {_digest(entry["settings"]) for entry in done}
        planned = plan[trial.number] if trial.number < len(plan) else None
        missed = [point for point in plan if _digest(point) not in tried]
        if missed and not planned and (is_grid or len(done) == wanted - 1):
            planned = missed[trial.number % len(missed)]  # its trial was interrupted, or is still running
        settings = Settings(**fixed | _propose(trial, space, base.seed, planned))
        steps = Prefixed(progress, f"Trial {len(done) + 1} of {wanted}: ")
        try:
            # Trained without the validation axioms, just as `train --settings` will be.
            model = train(known, settings, device=device, survey=False, progress=steps)
            report = questions.measure(known, model)
            study.tell(trial, report["tasks"]["all"]["filtered"]["mrr"])
        except ModelError as problem:
            progress.note(f"trial {trial.number} failed: {problem}")
            study.tell(trial, state=TrialState.PRUNED)
        except BaseException:
            study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
            raise
        free_last_run()
    if not best:
        raise ModelError(
            f"all {len(done):,} trials failed; see whether `owlembed train` works with this method"
        )
    return Tuning(study.study_name, shown, space, done, best)
