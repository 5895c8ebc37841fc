from owlembed.errors import UsageError


def review() -> None:
    raise UsageError("this command is not built yet")
