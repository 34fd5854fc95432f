"""Rewrites of a program that make it faster, and leave what it does as it is."""
