"""Go beyond its rules: the text protocol, and records."""
