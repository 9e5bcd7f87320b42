"""The five stages. Each has one `step`, and knows nothing of ROS, files or the clock."""
