"""What every layer needs: checks, errors, files, levels as objects, and words."""
