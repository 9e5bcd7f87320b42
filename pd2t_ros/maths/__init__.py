"""Geometry, features and incremental statistics, with no knowledge of faces, files or ROS."""
