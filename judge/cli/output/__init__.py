"""Results as text for a terminal, and as the JSON that `stress` and `mutate` print."""
