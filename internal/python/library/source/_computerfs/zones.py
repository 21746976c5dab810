"""The zones are in /usr/share/zoneinfo. Pyodide's fallback for any other would tell users to load a package."""


def load_tzdata(key: str) -> None:
    from zoneinfo import ZoneInfoNotFoundError

    raise ZoneInfoNotFoundError(f"No time zone found with key {key}")
