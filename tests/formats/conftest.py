import pytest

from scancore.formats.read import read
from scancore.support.errors import InputError


@pytest.fixture
def load(tmp_path):
    """Save text or bytes under a name, and read that file."""

    def load(content, name="g.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(tmp_path / name, **options)

    return load


@pytest.fixture
def refusal(load):
    """The message with which such a file is refused; it must be one line that names the file."""

    def refusal(content, name="g.txt", **options):
        with pytest.raises(InputError) as caught:
            load(content, name, **options)
        assert f"{name}: " in str(caught.value)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal
