"""The seal: whether the tests notice mistakes in the lines that a branch changed."""

GATE = "seal"
