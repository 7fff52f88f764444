"""An imitation of the Action Builder REST API."""
