"""What a history shows without a model."""
