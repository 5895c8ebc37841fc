from owlembed.errors import UsageError


def enhance() -> None:
    raise UsageError("this command is not built yet")
