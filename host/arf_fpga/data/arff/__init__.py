"""ARFF, dense and sparse. `file.py` makes blocks of the rows that `parsing.py` reads."""
