"""Telling whether a file was made by the rules that are loaded now. Saved files hold these digests."""
