"""A problem set as a static site: `build` makes it in memory, `output` writes it, `preview` serves it."""
