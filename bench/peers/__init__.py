"""Side-by-side cases for `compare.py`: each module but `case` has a `cases()` that yields `Case`s."""
