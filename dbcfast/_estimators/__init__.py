"""The two estimators that users call, and the explanation of a label."""
