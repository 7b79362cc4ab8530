"""What Kenyon's own parsers of ROS messages raise."""


class MessageError(Exception):
    """A message that does not keep to its type. Whoever knows the bag's name reports it."""
