"""Saved trees."""
