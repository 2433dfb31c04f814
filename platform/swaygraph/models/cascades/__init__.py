"""Models of who joins an item's cascade, and by when. They need no ties."""
