"""The engine, its journal, and the results and reports that come of an upload."""
