"""Expressions that compute with numpy and print as spreadsheet formulas. They know no statistics."""
