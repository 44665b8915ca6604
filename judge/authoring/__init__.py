"""Tools for a problem's author: scaffolding, lint, verify and mutate."""
