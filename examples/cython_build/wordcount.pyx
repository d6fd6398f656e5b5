cdef class Tally:
    cdef dict counts

    def __init__(self):
        self.counts = {}

    def add(self, text):
        try:
            for word in text.split():
                self.counts[word] = self.counts.get(word, 0) + 1
        except AttributeError as error:
            raise ValueError(f"not text: {text!r}") from error

    def commonest(self, int limit=10):
        return sorted(self.counts.items(), key=lambda item: -item[1])[:limit]
