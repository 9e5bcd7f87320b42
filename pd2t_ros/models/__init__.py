"""Model folders: the markup, the networks and the statistics of one kind of object."""
