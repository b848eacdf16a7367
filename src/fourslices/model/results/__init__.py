"""What follows from the posterior. Each part brings its own formulas, checks, wording and tables."""
