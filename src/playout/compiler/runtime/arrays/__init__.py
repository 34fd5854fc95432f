"""NumPy's arrays, scalars and random generators. They are loaded once the program has imported NumPy.

Start at `views.py`. Throughout, `scalar` is the class of an array's items, such as `np.int64`, and a *line*
is an array of one dimension. An array is *packed* if it is C-contiguous, and *turned* if its axes lie in
memory in another order, as after a transpose.
"""
