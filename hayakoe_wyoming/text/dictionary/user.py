class UserDictionary:
    def __init__(self, path=None, words=()):
        self._words = list(words)
        self._surfaces = frozenset()
    def add(self, entry): self._words.append(entry)
    def surfaces(self): return self._surfaces
    def entries(self): return self._words
    def problems(self): return []
