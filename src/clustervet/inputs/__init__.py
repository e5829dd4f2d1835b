"""Input is checked here, once. Everything above trusts what this package returns."""
