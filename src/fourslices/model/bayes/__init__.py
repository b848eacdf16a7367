"""The counts, the axes, the likelihood and the four slices. They know no file and no address."""
