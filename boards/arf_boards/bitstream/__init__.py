"""From a specification to a programmed board."""
