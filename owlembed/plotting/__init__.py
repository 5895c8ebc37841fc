"""Pictures of a model. matplotlib is imported only when one is drawn."""
