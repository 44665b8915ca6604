"""The harness of Python unit tests. It is copied into the sandbox, where `main.main` starts it."""
