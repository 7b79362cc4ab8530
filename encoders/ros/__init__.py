"""ROS messages: bags of either version, and events straight from their bytes."""
