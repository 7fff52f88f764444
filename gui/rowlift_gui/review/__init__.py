"""The Review page: problems and their fixes, the changes, and the decision to upload."""
