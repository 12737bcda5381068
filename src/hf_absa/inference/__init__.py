"""Running a saved or exported model."""
