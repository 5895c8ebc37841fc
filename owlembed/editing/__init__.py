"""Makes changes in an ontology's files, and leaves every other byte as it was."""
