"""CSV and its relatives. `file.py` reads the rows; the other modules settle how the file was saved."""
