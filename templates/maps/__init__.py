"""The maps of formats whose workbooks carry none."""
