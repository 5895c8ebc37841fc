"""What every front end calls."""

from collections.abc import Iterable
from os import PathLike

from owlembed.model.model import Model
from owlembed.model.update import current_model
from owlembed.ontology.ontology import Ontology
from owlembed.review.history import gather, nearby_folders
from owlembed.suggestions.request import Request
from owlembed.suggestions.results import Suggestions
from owlembed.suggestions.suggest import answer
from owlembed.support.files import StrPath
from owlembed.support.progress import SILENT, Progress


def suggest(
    ontology: Ontology,
    model: Model | None = None,
    *,
    query: str | None = None,
    new_term: str | None = None,
    kinds: Iterable[str] = (),
    top: int = 20,
    decisions: StrPath | Iterable[StrPath] | None = None,
    progress: Progress = SILENT,
) -> Suggestions:
    """Rank candidate axioms. With no `model`, the one in `./NAME.owlembed` is used or made.

    `decisions` are the review folders to learn from: by default, the ontology's under the current folder.
    """
    request = Request.of(ontology, query, new_term, kinds, top)
    if decisions is None:
        decisions = nearby_folders(ontology, progress=progress)
    decided = gather(ontology, [decisions] if isinstance(decisions, str | PathLike) else decisions, progress)
    return answer(ontology, model or current_model(ontology, progress=progress), request, decided, progress)
