"""Suite minimisation: reading what tests cover, choosing among them, and the report."""
