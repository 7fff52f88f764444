"""Local imitations of the three services."""
