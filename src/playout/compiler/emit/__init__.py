"""Walks a function with kinds in place of values. One walk both infers and writes LLVM text."""
