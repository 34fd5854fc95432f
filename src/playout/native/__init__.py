"""What machine code rests on: raw memory, random numbers, and loading and caching the code."""
