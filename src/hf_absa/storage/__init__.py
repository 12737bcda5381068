"""A saved model's folder: its files and the record of its run."""
