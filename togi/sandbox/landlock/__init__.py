"""The sandbox for Linux without namespaces: Landlock for files, and seccomp for the rest.

It starts once for each confined program, so it imports little, and only the standard library.
"""
