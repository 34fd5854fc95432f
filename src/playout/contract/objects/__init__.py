"""One description of a user's objects, behind every copy, comparison, key and size. Start at `anatomy.py`."""
