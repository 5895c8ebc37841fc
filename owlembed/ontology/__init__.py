"""A loaded ontology: its files and own terms, and the judge of new axioms."""
