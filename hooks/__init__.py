"""Entry points that git and hook runners call."""
