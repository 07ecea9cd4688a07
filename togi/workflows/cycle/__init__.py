"""Spec-driven cycles: plan, research, execute, review, and keep only what holds."""
