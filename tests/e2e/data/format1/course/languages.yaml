python:
  suffixes: [.py, .snake]
