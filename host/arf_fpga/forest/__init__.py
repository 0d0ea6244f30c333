"""`Forest`, the Python interface. Read it in this order:

- `forest.py`: the methods that users call. The class is built on `lifecycle.py` (starting, saving and
  loading), and that on `parameters.py` (the constructor).
- `running_forest.py`: what those methods call once there is a specification and a backend.
- `first_rows.py`: how a forest that was given no specification comes by one.
"""
