"""The jobs that publish a run."""
