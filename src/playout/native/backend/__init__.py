"""The part of `native` that imports Numba. It is loaded only when the cache has no answer."""
