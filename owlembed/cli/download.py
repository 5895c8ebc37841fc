from owlembed.cli.options import Debug, Json
from owlembed.cli.output import print_json, say


def download(as_json: Json = False, debug: Debug = False) -> None:
    """Fetch the text models from the Hugging Face hub. No other command uses the network."""
    from owlembed.text import models

    fetched = []
    for purpose in models.PURPOSES:
        files = models.download(purpose)
        if files:
            fetched.append({"purpose": purpose.noun, "name": files.name, "folder": str(files.folder)})
        if not as_json:
            state = (
                f"is {files.name}, in {files.folder}" if files else f"is switched off by {purpose.variable}"
            )
            say(f"The {purpose.noun} {state}")
    if as_json:
        print_json({"models": fetched})
