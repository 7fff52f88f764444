"""The model that the window and the command line both drive."""
