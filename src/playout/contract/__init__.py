"""What a game is and promises, and the cursor through which a search sees it."""
