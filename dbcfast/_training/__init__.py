"""Training data: what selectors choose from, and what classifiers read in batches and sum into moments."""
