"""The table of languages, and how source in each is read, highlighted and built."""
