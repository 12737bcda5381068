"""Models that write: translation and annotation, with their one cache."""
