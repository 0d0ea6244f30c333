"""From data to a specification. `from_source.py` leads a survey of each column through one pass."""
