"""Grading on a Dask cluster: `graders` deals out the jobs, over a `link`, to each `worker`."""
