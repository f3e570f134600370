"""Named factors with their levels, and the constraints on them."""
