"""Internal. Tools for a problem's author: verify, mutate, scaffold, import and export."""
