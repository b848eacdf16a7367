"""The axes, the priors and the four slices. They know no file and no address."""
