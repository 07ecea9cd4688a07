"""A refactoring moves calls, values and conditions; it loses none."""
