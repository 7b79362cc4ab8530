"""`kenyon demo`: the main job from end to end, and its page."""
