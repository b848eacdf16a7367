"""A normal prior on the log odds ratio: where its posterior lies, its integral, and what is read from that."""
