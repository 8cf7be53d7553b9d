"""Stands for Lightning while the docstrings are read. A mock cannot be a base in `type(...)`."""


class Callback:
    pass
