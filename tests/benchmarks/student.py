"""A student against the plain recipe, through the socket. docs/distillation.md has the figures.

    python -m tests.benchmarks.student MODELS/NAME/VERSION

The contestants take turns at each sentence, so a busy machine weighs on all of them alike.
"""

import argparse
import gzip
import os
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import ctranslate2  # imported plainly, so the plain recipe runs without our kernel
import sentencepiece
from sacrebleu.metrics import CHRF

from edge.packs.manifest import MODEL_FOLDER, open_pack
from tests.support.paths import CACHE, SHARED_DATA
from tests.support.server import Server, request

WARM_UP = ("A man is walking in the park.", "Parliament postponed its budgetary deliberations.")


class PlainRecipe:
    """The starter's weights on CTranslate2: INT8, beam 4, one thread, a sentence a call."""

    def __init__(self, pack):
        tokenizer = pack.folder / pack.manifest.source_tokenizer
        self.pieces = sentencepiece.SentencePieceProcessor(model_file=str(tokenizer))
        self.model = ctranslate2.Translator(
            str(pack.folder / MODEL_FOLDER), compute_type="int8", intra_threads=1
        )
        self.cpu_seconds = 0.0

    def translate(self, line):
        began = time.process_time()
        tokens = self.pieces.encode(f"translate English to German: {line}", out_type=str)
        (result,) = self.model.translate_batch([[*tokens, "</s>"]], beam_size=4)
        text = self.pieces.decode(result.hypotheses[0])
        self.cpu_seconds += time.process_time() - began
        return text, ()


class Served:
    """A real server with these packs and no cache. Its CPU time includes its worker's."""

    def __init__(self, stack, packs, profile):
        store = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for number, pack in enumerate(packs):
            shutil.copytree(pack.folder, store / f"pack{number}" / "1")
        flags = "--cache-size", "0", "--threads", "1", "--profile", profile, "--no-discovery"
        self.server = Server(*flags, log=store / "log", models=store)
        stack.callback(self.server.stop)
        self.client = stack.enter_context(self.server.connect())

    def translate(self, line):
        self.client.send(request("TRANSLATE en de notes=on", line))
        reply = self.client.reply()
        if any(part.startswith("ERR_") for part in reply):
            return "", ("error",)
        return reply[1].removeprefix("."), [note.split()[2] for note in reply[2:]]

    @property
    def cpu_seconds(self):
        ticks = 0
        for pid in (self.server.process.pid, *self.server.worker_pids()):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += int(fields[11]) + int(fields[12])
        return ticks / os.sysconf("SC_CLK_TCK")


def race(title, contestants, sources, references):
    """The first contestant is the baseline."""
    for contestant in contestants.values():
        for line in WARM_UP:
            contestant.translate(line)
    before = {name: contestant.cpu_seconds for name, contestant in contestants.items()}
    answers = {name: [] for name in contestants}
    for line in sources:
        for name, contestant in contestants.items():
            answers[name].append(contestant.translate(line))
    spent = {name: contestants[name].cpu_seconds - before[name] for name in contestants}
    print(f"\n{title}, {len(sources)} lines")
    print(
        f"{'':24}{'CPU ms':>8}{'less CPU':>10}{'chrF':>7}{'general':>9}{'outside':>9}{'error':>7}"
    )
    for name, answered in answers.items():
        texts, notes = zip(*answered, strict=True)
        general, outside, errors = (
            sum(kind in of_line for of_line in notes) for kind in ("general", "outside", "error")
        )
        print(
            f"{name:24}{1000 * spent[name] / len(sources):8.1f}"
            f"{next(iter(spent.values())) / spent[name]:9.2f}x"
            f"{CHRF().corpus_score(texts, [references]).score:7.2f}"
            f"{general:9}{outside:9}{errors:7}",
            flush=True,
        )


def read(name, count):
    path = SHARED_DATA / name
    raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return raw.decode().splitlines()[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("student", type=Path)
    parser.add_argument("--starter", type=Path, help="default: the one that the tests use")
    parser.add_argument("--captions", type=int, default=1014)
    parser.add_argument("--news", type=int, default=300)
    parser.add_argument("--profile", default="balanced")
    args = parser.parse_args()
    student = open_pack(args.student)
    starter = open_pack(args.starter or max(CACHE.glob("models/starter/[0-9]*")))
    with ExitStack() as stack:
        alone, both, general = (
            Served(stack, packs, args.profile)
            for packs in ([student], [student, starter], [starter])
        )
        students = {"student alone": alone, "student and starter": both}
        if args.captions:
            captions = (read(f"multi30k/val.{side}.gz", args.captions) for side in ("en", "de"))
            race("Captions", {"plain recipe": PlainRecipe(starter)} | students, *captions)
        if args.news:
            news = (read(f"ntrex/{side}.txt", args.news) for side in ("eng", "deu"))
            race("News", {"starter alone": general} | students, *news)


if __name__ == "__main__":
    main()
