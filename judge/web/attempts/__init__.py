"""An attempt's way from the form through the queue to its result."""
