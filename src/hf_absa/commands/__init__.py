"""A short file for each command. Each calls the libraries, which know nothing of commands."""
