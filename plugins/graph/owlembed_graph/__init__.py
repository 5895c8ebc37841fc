"""Ontologies projected to graphs, and embedded with PyKEEN's triple models."""

import os
from importlib import import_module
from tempfile import TemporaryDirectory
from unittest.mock import patch

# Importing PyKEEN makes folders for its data sets in ~/.data. None is used here, so they go elsewhere.
with TemporaryDirectory() as _scratch, patch.dict(os.environ, {"PYSTOW_HOME": _scratch} | dict(os.environ)):
    import_module("pykeen.nn.modules")
