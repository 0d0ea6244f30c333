"""From the user's values to a specification's codes."""
