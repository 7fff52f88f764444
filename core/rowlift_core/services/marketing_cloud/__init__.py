"""Salesforce Marketing Cloud Engagement: rows into data extensions."""
