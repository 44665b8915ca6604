"""Internal. Turns files into programs, and programs into something that the sandbox can run."""
