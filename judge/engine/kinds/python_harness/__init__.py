"""What runs in the student's Python, which may be PyPy or as old as 3.8. It is never told what a test expects.

Every call pays for what these modules import, and a student's file may be named like a standard module. So they use
only each other and what is built into the interpreter.
"""
