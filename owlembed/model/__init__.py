"""A trained model: its recipes, checkpoints, updates and folder."""
