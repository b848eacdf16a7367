"""The xlsx writer: a plan of sheets, as a file with every formula and its value."""
