"""Running a test on the rows of a design, and on further rows."""
