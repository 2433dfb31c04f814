"""What a refresh leaves behind, and the quality gate that judges it."""
