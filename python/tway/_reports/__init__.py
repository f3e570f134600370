"""What measures and analyses return."""
