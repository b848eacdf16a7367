"""Which block of the model goes where in a workbook."""
