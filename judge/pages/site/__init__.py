"""A problem set as a static site: `build` renders it in memory, and `preview` serves it."""
