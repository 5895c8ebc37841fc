from owlembed.errors import UsageError


def tune() -> None:
    raise UsageError("this command is not built yet")
