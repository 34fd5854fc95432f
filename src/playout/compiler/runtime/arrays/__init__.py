"""NumPy's arrays, scalars and generators. Nothing here is imported until the program has imported NumPy."""
