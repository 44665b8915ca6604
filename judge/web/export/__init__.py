"""What a teacher takes away from the server."""
