"""OWL files to logic and back: readers, imports, names and writers."""
