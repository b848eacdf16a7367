"""The priors: one object in one file for each."""
