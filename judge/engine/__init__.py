"""Internal. Makes test sets, and turns the sandbox's facts into verdicts and scores."""
