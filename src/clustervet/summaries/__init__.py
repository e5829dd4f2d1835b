"""Sufficient statistics. Each is computed once, and every index is a short formula over some of them."""
