"""Internal. Reads a problem set from disk: its layout, specs, samples and secret."""
