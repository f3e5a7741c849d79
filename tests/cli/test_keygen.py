from edge.service.keys import read_key
from tests.support.server import run_cli


def test_a_key_is_private_random_and_never_overwritten(tmp_path):
    for name in "ab":
        result = run_cli("keygen", tmp_path / name)
        assert read_key(tmp_path / name).decode() not in result.stdout
    key = read_key(tmp_path / "a")
    assert len(key) == 32 and key != read_key(tmp_path / "b")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600
    again = run_cli("keygen", tmp_path / "a")
    assert again.returncode == 1 and "exists" in again.stderr
    assert read_key(tmp_path / "a") == key
