"""From a spec to a suite: runs a problem's own programs, derives seeds and keeps the folder of hidden tests."""
