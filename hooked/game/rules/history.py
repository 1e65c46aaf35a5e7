"""What one player has heard: a record a song, kept as one block of bytes so that reading it costs nothing."""

import numpy as np
from numpy.typing import NDArray

RECORD = np.dtype(
    [
        ("song", "<u4"),
        ("section", "<u4"),  # the last one heard
        ("hearings", "<u4"),
        ("lap", "<u4"),  # the last pass through all songs in which it was dealt; 0 if never
        ("known", "i1"),  # at first hearing: 1 if recognised and verified, -1 if not, 0 if we cannot tell
    ]
)


class History:
    def __init__(self, stored: bytes = b"") -> None:
        self.records = np.frombuffer(stored, RECORD)  # in order of song

    def __bytes__(self) -> bytes:
        return self.records.tobytes()

    def hearings(self, song_id: int) -> int:
        place, found = self._find(song_id)
        return int(self.records["hearings"][place]) if found else 0

    def hear(
        self, song_id: int, section_id: int, *, lap: int = 0, known: int = 0, sounded: bool = True
    ) -> None:
        """A song that never sounded has had its turn, but no hearing."""
        place, found = self._find(song_id)
        hearings, last_lap, known_at_first = self.records[place].item()[2:] if found else (0, 1, 0)
        known = known_at_first if hearings else known
        record = (song_id, section_id, hearings + sounded, max(lap, last_lap), known)
        # Joining bytes is many times quicker than NumPy's field-by-field copy of records.
        stored, size = bytes(self), RECORD.itemsize
        parts = stored[: place * size], np.array(record, RECORD).tobytes(), stored[(place + found) * size :]
        self.records = np.frombuffer(b"".join(parts), RECORD)

    def column(self, name: str, place_of_song: NDArray[np.intp], n_songs: int) -> NDArray[np.int64]:
        """One field for each of a deck's songs, 0 for those not heard. See `Deck.place_of_song`."""
        values = np.zeros(n_songs + 1, np.int64)
        values[place_of_song.take(self.records["song"], mode="clip")] = self.records[name]
        return values[:-1]

    def _find(self, song_id: int) -> tuple[int, bool]:
        songs = self.records["song"]
        place = int(songs.searchsorted(np.uint32(song_id)))
        return place, place < len(songs) and bool(songs[place] == song_id)
