"""The live page: a server that searches the trees it is given, and sends them to each tab."""
