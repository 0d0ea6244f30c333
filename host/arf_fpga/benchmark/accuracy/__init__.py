"""Accuracy and samples a second, beside the published design, river and MOA."""
