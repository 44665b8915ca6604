"""What runs under Pyodide. It may import only the standard library and what is in every kit."""
