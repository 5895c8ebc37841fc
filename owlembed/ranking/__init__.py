"""Stage 2: shortlists of candidate axioms, their features, and the network that scores them."""
