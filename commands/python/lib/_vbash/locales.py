"""Has module locale refuse all but C. The C library would accept any name, and change nothing."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def amend(module: dict[str, Any]) -> None:
    set_in_c = module["_setlocale"]

    def setlocale(category: int, name: str | None = None) -> Any:
        if name and not {*name.split(";")} <= {"C", "POSIX", "C.UTF-8", "C.utf8"}:
            raise module["Error"]("unsupported locale setting")
        return set_in_c(category, name)

    module["_setlocale"] = setlocale
