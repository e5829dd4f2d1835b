"""The commands. Each names its options, and calls one analysis; `cli/app.py` lists them."""
