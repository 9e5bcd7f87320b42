"""Distils a small recognition network from a larger one."""
