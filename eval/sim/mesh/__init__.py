"""Worlds of the user's own: a textured mesh, read by trimesh and ray-traced by Embree."""
