import json
from typing import Any


class Result(dict[str, Any]):
    """A dict whose keys are attributes too, as in SciPy."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"this result has no {name!r}, but {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        lines = [f"{name:>{width}}: {_brief(value)}" for name, value in self.items()]
        return "\n".join(line.replace("\n", "\n" + " " * (width + 2)) for line in lines)


def result_of(text: str) -> Result:
    return Result(json.loads(text))


def keep_with(error: BaseException, result: object) -> None:
    """Lets whoever catches `error` have what the work had reached."""
    # Not setattr(), which a frozen dataclass refuses.
    vars(error)["brood_result"] = result
    notes = vars(error).setdefault("__notes__", [])
    notes.append("Brood's work so far is this exception's brood_result.")


def _brief(value: Any) -> str:
    if hasattr(value, "columns"):
        return f"{len(value)} rows of {', '.join(value.columns[:12])}"
    return str(value).rstrip()
