"""Reviews an edit to an ontology, or audits the whole of it."""
