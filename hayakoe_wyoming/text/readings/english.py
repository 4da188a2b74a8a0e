def transliterate(text: str) -> str:
    return ""
