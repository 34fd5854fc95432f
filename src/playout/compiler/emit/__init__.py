"""Walks a function with kinds in place of values, to infer them and to record its operations.

A function is walked again until no kind grows. One last walk, in which `unit.is_final`, keeps the operations.

`w` is always the writer of the function that is being walked. Its class is built up in four layers:
`Builder`, `Writer`, `FrameWriter` and `CallWriter`. Where a path ends, as in `w.fail()`, it raises
`Unreachable`, and the walk goes on with the next path.
"""
