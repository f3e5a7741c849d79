from tests.support.server import free_port, run_cli

TEXT = "The wind is strong.\n\n.\nERR_LANG\n"
TRANSLATION = "Der Wind ist stark.\n\n.\nERR_LANG\n"


def test_locally_from_an_argument_or_standard_input(starter_store):
    flags = ("translate", "--models", starter_store, "--to", "de")
    assert run_cli(*flags, "The wind is strong.").stdout == "Der Wind ist stark.\n"
    assert run_cli(*flags, "--from", "en", input=TEXT).stdout == TRANSLATION


def test_through_a_server_with_a_key(serve, key_file):
    flags = ("translate", "--server", f"127.0.0.1:{serve('--key-file', key_file).port}")
    flags += ("--from", "en", "--to", "de")
    assert run_cli(*flags, "--key-file", key_file, input=TEXT).stdout == TRANSLATION
    refused = run_cli(*flags, input=TEXT)
    assert (refused.returncode, refused.stdout) == (1, "") and "ERR_AUTH" in refused.stderr


def test_an_absent_server_is_a_clear_error():
    result = run_cli("translate", "--server", f"127.0.0.1:{free_port()}", "--to", "de", "Wind")
    assert result.returncode == 1 and "Cannot connect" in result.stderr
