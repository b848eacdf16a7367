"""What people see: the terminal, the workbook and the handout, with the formats and theme that they share."""
