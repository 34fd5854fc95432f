"""`search_many`: a small search of each of many positions."""
