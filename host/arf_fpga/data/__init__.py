"""Rows from files, pipes, built-in streams and memory, as blocks of columns.

`source.py` says what every input provides, and `opening.py` chooses the reader for a DATA argument.
"""
