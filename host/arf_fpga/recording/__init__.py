"""The files of results by row that a run writes."""
