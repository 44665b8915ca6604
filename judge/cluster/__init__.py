"""Grading on a Dask cluster: `graders` deals out the jobs, through the `client`, to each `worker`.

`shared` does that for a server, whose jobs come from many threads for a whole term.
"""
