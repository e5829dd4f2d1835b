"""The two ways in which a question gets no number."""


class InputError(ValueError):
    """Bad input. The message names the argument, the row or column, and the cure."""


class Undefined(Exception):
    """A value has no meaning for this input. Users see NaN, with the message as the reason."""
