"""A program as typed operations, and its lowering to LLVM's text."""
