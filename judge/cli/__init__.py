"""Internal. One file per command. The only layer that prints, exits or reads the environment."""
