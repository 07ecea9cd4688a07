"""Small deliberate mistakes in Go code."""
