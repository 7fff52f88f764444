import pytest

from rowlift_core.reading import text
from rowlift_core.reading.options import ReadOptions
from rowlift_core.reading.reader import read_file


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file."""

    def read(content, name="people.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return read


@pytest.fixture
def small_pieces(monkeypatch):
    """Make a small file cross as many boundaries between pieces as a large one does."""
    monkeypatch.setattr(text, "OPENING_BYTES", 700)
    monkeypatch.setattr(text, "PIECE_BYTES", 211)
