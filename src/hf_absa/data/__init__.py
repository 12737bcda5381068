"""Labels, splits and the published datasets."""
