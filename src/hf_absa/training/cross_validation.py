"""Scoring a model on every labelled text, each answered by a copy that had not learned it."""

# From this many labelled texts on, a tenth of them is enough to test on.
FEWEST_FOR_TEST_SPLIT = 500
