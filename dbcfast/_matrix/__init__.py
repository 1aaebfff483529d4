"""The lazy matrix of dissimilarities, its reductions, and a cache of its cells."""
