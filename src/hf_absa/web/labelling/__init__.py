"""The labelling page: its labels file, its suggestions, the order of its comments, and its routes."""
