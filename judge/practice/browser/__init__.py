"""Runs a problem's kit in a browser, under Pyodide in a Worker.

`pyodide` fetches the interpreter, and `runtime` gathers what a site needs. worker.js is the Worker, and `inside` is the
Python that it runs around the kit.
"""
