"""Commands: parsing and dispatch only."""
