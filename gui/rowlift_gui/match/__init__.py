"""The Match page: which field each column fills, and how."""
