"""A deterministic simulator for stream pipelines."""
