"""The Go Text Protocol, version 2: Playout as an engine, and other engines under its control."""
