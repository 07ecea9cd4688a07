"""All use of git."""
