from typing import Any, NamedTuple


class Axis(NamedTuple):
    """One axis of a result. `coordinates` is a NumPy array, and `unit` is empty where those only count."""

    name: str
    unit: str
    coordinates: Any
