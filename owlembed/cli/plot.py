from owlembed.errors import UsageError


def plot() -> None:
    raise UsageError("this command is not built yet")
