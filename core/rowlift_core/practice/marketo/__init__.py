"""An imitation of the Marketo Engage REST API."""
