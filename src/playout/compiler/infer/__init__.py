"""What is known of every value in a program: kinds, the nodes of the heap, and constants."""
