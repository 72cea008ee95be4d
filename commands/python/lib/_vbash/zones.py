"""Keeps zoneinfo from advising a call of Pyodide's that does not exist here."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def amend(module: dict[str, Any]) -> None:
    def load_tzdata(key: str) -> NoReturn:
        """Fail, since this is asked only for a zone that the sandbox's own database lacks."""
        raise module["ZoneInfoNotFoundError"](f"No time zone found with key {key}")

    module["load_tzdata"] = load_tzdata
