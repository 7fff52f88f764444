"""Adding, testing and managing accounts."""
