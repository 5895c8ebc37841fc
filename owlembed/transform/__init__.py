"""Makes another ontology out of one: semantic enhancement and forgetting."""
