"""The named layer: `Model` and `Design`."""
