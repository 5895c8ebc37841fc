"""From an ontology to a model: the recipes, checkpoints, updates after an edit, and tuning."""
