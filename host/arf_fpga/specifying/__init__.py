"""From data to a specification."""
