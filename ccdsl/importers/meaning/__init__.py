"""From parsed sentences to the `Effect` that they add up to."""
