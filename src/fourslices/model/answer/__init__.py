"""The answer: its figures, its words, its chart, the trail to its cells, and the details behind it."""
