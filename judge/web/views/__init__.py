"""The routes. Each module has its own `routes`, which `urls` gathers."""
