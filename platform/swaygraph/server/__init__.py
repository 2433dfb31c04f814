"""The private Neo4j server: one per home, started on demand."""
