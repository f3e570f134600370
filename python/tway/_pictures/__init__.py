"""What the `plot` methods draw. Only they import this package, which needs matplotlib."""
