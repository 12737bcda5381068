"""The starter: an adapter that has taught LaBSE the task, and a head that finds any aspect by its name."""
