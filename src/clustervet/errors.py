"""The two ways in which a question gets no number."""


class InputError(ValueError):
    """The `ValueError` that bad input raises.

    Its message names the argument, the row or column at fault, and the cure. Rows are counted from 0.

    See Also
    --------
    Undefined : Say that valid input has no value.

    Examples
    --------
    >>> import clustervet as cv
    >>> try:
    ...     cv.evaluate([[0], [1], [4]], ["a", "b"])
    ... except cv.InputError as error:
    ...     print(error)
    labels has 2 entries for 3 rows. Give one for each row.
    """


class Undefined(Exception):
    """The exception that an index raises where it has no value.

    It does not reach the caller of an analysis, who gets NaN with the message as the reason.

    See Also
    --------
    register_index : Add an index of your own.

    Examples
    --------
    >>> import clustervet as cv
    >>> @cv.register_index("higher")
    ... def third_size(labels):
    ...     if labels.max() < 2:
    ...         raise cv.Undefined("there is no third cluster")
    ...     return (labels == 2).sum()
    >>> cv.evaluate([0, 1, 9], [0, 0, 1], indices="third_size").reasons
    {'third_size': 'there is no third cluster'}
    """
