"""Games in everyday Python, in varied styles. The compiler must never be tuned to them."""
