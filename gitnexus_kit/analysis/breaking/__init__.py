"""The ways in which a change breaks code. `analysis/broken.py` asks each of them."""
