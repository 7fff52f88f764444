"""A file becomes a table of text, with each row's number in the file."""
