"""Whole recordings: tracking them to files, one or many at a time, and scoring the results."""
