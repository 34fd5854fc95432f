"""The public interface for searching and checking, and the Python code behind it."""
