"""The part of `compiler` that imports Numba. It is loaded only when the cache has no answer."""
