"""The annotation properties that owlembed writes and reads back."""

VOCABULARY = "urn:owlembed:vocabulary#"
RELATED_TO_ALL = VOCABULARY + "relatedToAll"
"""On an axiom, with a property as its value: on the right side, read that property's ∃ as ∃all."""
EXEMPT = VOCABULARY + "exemptFromEnhancement"
"""On a property that `enhance` leaves alone."""
ENTAILED = VOCABULARY + "entailed"
"""On an axiom that `enhance` added."""
