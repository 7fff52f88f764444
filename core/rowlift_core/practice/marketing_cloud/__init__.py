"""An imitation of the Salesforce Marketing Cloud Engagement APIs."""
