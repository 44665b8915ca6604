"""Grading on a Dask cluster: `graders` deals out the jobs, through the `client`, to each `worker`."""
