"""The code that runs outside the judge's process.

Every page of a worker is paid for at each fork, and every import at each start. So these modules import only one
another, relatively, and light parts of the standard library: no typing, enum, re or pathlib.

A fork server runs in the student's interpreter, which may be older than ours. So fork_server.py and what it imports
(protocol.py, confine.py and linux.py) must work in Python 3.10. The hook turns older ones away.
"""
