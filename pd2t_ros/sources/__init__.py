"""Frames in: video, pictures, bags and cameras."""
