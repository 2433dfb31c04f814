"""What a privacy officer is asked for: a copy, an opt-out, erasure, and an audit."""
