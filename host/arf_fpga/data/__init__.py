"""Rows from files, built-in streams and memory, as blocks of columns."""
