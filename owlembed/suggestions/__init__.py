"""From scores to a list for people: queries, the whole-ontology list, vetting and evidence."""
