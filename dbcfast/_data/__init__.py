"""Data as people hold it, turned into checked objects and targets. No other layer touches a user's container.

Each kind of objects has a file, with a subclass of `Objects` that reads it and knows how it is cut and kept.
"""
