"""Each command's options, and how its result is printed."""
