"""The Destination page: service, account and target."""
