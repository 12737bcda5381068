"""Using a saved model: batching, the pipeline and prediction files."""
