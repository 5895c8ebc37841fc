"""The annotation properties that owlembed writes and reads back."""

VOCABULARY = "urn:owlembed:vocabulary#"
RELATED_TO_ALL = VOCABULARY + "relatedToAll"
"""On an axiom, with a property as its value: on the right side, read that property's ∃ as ∃all."""
