"""Social Influence Deep Learning (Luceri, Braun and Giordano 2019)."""
