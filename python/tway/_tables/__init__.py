"""Rows as people keep them. `read` and `write` are the ways in and out; each format has a module."""
