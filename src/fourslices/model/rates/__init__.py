"""One rate and two rates: each words its own claim, and reads its own results from the slices and the curves."""
