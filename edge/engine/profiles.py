"""How each profile trades CPU time for quality."""

from dataclasses import dataclass

from edge.engine.inference import Decoding

# About one sentence in fifty scores lower, and in those the model has mostly lost the source.
UNSURE = -1.0


@dataclass(frozen=True)
class Profile:
    first: Decoding
    # A first try that used the shortlist and scores below this is followed by a wide search.
    min_score: float = float("-inf")


PROFILES = {
    "fast": Profile(Decoding(beam=1, shortlist=True), UNSURE),
    "balanced": Profile(Decoding(beam=3, hypotheses=3, shortlist=True), UNSURE),
    "best": Profile(Decoding(beam=4, hypotheses=4)),
}
