"""Turns a statement's Markdown into HTML that is safe to publish."""
