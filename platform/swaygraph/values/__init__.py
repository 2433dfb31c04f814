"""How a person's closest contacts move their values from one period to the next."""
