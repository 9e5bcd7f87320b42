"""Trains the verifier, which tells a new face from a false positive."""
