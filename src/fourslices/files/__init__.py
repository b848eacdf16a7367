"""Files as they are stored: safe writing, text, and spreadsheets with their formulas."""
