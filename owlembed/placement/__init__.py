"""Places a requested term from its label, synonyms and text definition, with no trained model."""
