"""From what a cell says to what a field takes, a whole column at a time."""
