"""Synthesis of generated cores."""
