"""Running a program so that it can reach only what a policy names."""
