from dataclasses import dataclass
@dataclass(frozen=True)
class Entry:
    surface: str
    reading: str
    accent: int | None = None
    priority: int = 5
