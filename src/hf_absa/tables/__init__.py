"""A user's file, in and out. It knows nothing of labels."""
