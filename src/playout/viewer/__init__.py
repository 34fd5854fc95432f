"""The viewer: a server that runs searches, a page that draws them, and exports that need neither."""
