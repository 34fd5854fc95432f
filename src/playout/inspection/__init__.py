"""Reading a tree for people: as text, as DOT, and on a page, saved or live. Nothing here makes a tree."""
