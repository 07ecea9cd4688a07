"""Go tests: their source, and what running them shows."""
