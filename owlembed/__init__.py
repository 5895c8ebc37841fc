"""Finds the axioms that an OWL ontology is missing.

    ontology = owlembed.load("go.owl")
    model = owlembed.train(ontology, dim=200)
    suggestions = owlembed.suggest(ontology, model, top=200)
    owlembed.write_review(suggestions, ontology, "review")

The names, listed in `__init__.pyi`, are imported on first use, so reading and reasoning never load torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
