"""All knowledge of Go."""
