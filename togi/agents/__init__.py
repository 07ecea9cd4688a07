"""Adapters, briefs and principle pages."""
