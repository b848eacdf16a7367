"""The whole calculation for a study: its parts put together, and evaluated."""
