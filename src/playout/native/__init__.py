"""Turns plain Python functions into cached machine code. Knows neither games nor trees."""
