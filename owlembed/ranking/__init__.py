"""Stage 2: shortlists of candidate axioms, their features, and the trees that score them."""
