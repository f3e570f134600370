"""Choices among the labelled columns of a table: their costs, and diagnostic tests."""
