"""The widgets that pages share. None imports pyarrow, except `table`, so that the window can paint first."""
