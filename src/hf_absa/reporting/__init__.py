"""The report: one HTML page that says what a file of comments complains about."""
