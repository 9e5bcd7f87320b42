"""The five stages. Each has one `step`, and knows nothing of ROS, files, the clock or the others."""
