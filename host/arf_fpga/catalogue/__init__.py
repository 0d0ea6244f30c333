"""The settings and presets, described for users."""
