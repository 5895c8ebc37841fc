"""The errors that owlembed raises on purpose. Each message names the cause and the remedy."""


class OwlembedError(Exception):
    """Base class. The command line prints the message and exits with 1."""


class UsageError(OwlembedError):
    """Options that are out of range or do not go together. The command line exits with 2."""


class ReadError(OwlembedError):
    """A file is missing, malformed or past a limit."""


class MissingImportError(ReadError):
    """An imported ontology is neither in the catalog nor beside the importing file."""


class LimitError(OwlembedError):
    """The ontology is past a stated limit of the reasoner or of training."""


class QueryError(OwlembedError):
    """A query does not parse, or uses an unknown, ambiguous or obsolete name."""


class ModelError(OwlembedError):
    """A model cannot be trained, opened or used."""
