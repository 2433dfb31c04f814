"""The models, behind one interface. Importing this package does not import torch."""
