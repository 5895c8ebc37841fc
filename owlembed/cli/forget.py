from owlembed.errors import UsageError


def forget() -> None:
    raise UsageError("this command is not built yet")
