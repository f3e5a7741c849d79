import sacrebleu


def test_news_scores_53_on_tcp_and_is_the_same_on_a_serial_line(serve, cable, shared_data):
    def first_lines(name):
        return (shared_data / "ntrex" / name).read_text().splitlines()[:200]

    text = "\n".join(first_lines("eng.txt"))
    server = serve("--serial", cable.path)
    with server.connect() as client:
        translation = client.translate(text)
    score = sacrebleu.corpus_chrf(translation.split("\n"), [first_lines("deu.txt")]).score
    print(f"chrF {score:.1f}")
    assert score >= 53
    assert cable.wait_until_open(server).translate(text) == translation
