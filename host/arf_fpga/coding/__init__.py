"""From the user's values to a specification's codes. Start with `Encoder`, in `encoding.py`."""
