"""The rules that keep a change from switching tests off."""
