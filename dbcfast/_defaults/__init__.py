"""What "auto" means: a policy for each kind of data, and the learning behind it."""
