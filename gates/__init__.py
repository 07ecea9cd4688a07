"""The gates that ship with togi, as data."""
