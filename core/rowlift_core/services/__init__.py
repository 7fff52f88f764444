"""The connector protocol, the shared HTTP layer and one connector per service."""
