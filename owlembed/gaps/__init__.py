"""The list of gaps: the ranker's leading candidates, weighed again with the definitions at hand."""
