"""The HTML page of a run: `following` gathers its facts, and `page` lays them out."""
