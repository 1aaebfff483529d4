"""Training and prediction on Dask. Each task runs the in-memory code on one partition.

Only class counts, moments, bounded samples of dissimilarities and the model come back to the client. Every task is a
pure function of its arguments, so Dask can run it again when a worker dies.
"""
