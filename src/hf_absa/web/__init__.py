"""What answers over HTTP: the model server and the labelling page."""
