"""File readers, the one schema, splits and the dataset builders."""
