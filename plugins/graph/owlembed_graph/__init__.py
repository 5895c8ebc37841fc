"""Graph projections of an ontology, embedded with PyKEEN."""
