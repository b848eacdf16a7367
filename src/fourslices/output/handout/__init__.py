"""Typeset pages, as PDF or HTML."""
