"""Reading a tree for people: as text, as DOT, and as a page. Nothing here makes a tree or serves one."""
