"""How a long call tells its caller what it is doing."""


class Progress:
    """Receives notes and progress from long calls. This base class ignores them."""

    def note(self, message: str) -> None:
        """Something that the user should know."""

    def step(self, task: str, done: int = 0, total: int | None = None) -> None:
        """`task` is under way, and `done` of `total` parts are finished."""


SILENT = Progress()


class Prefixed(Progress):
    """Passes everything on, with some words in front of each task."""

    def __init__(self, outer: Progress, prefix: str) -> None:
        self.outer, self.prefix = outer, prefix

    def note(self, message: str) -> None:
        self.outer.note(message)

    def step(self, task: str, done: int = 0, total: int | None = None) -> None:
        self.outer.step(self.prefix + task, done, total)
