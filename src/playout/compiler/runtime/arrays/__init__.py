"""NumPy's arrays, scalars and generators. They are loaded once the program has imported NumPy."""
