"""The array layer: level indices in, numpy arrays out."""
