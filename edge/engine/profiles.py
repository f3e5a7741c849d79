"""How each profile trades CPU time for quality."""

from dataclasses import dataclass

from edge.engine.inference import Decoding


@dataclass(frozen=True)
class Profile:
    first: Decoding
    # A first try that used the shortlist and scores below this is decoded again without it.
    min_score: float = float("-inf")


PROFILES = {
    "fast": Profile(Decoding(beam=1, shortlist=True)),
    "balanced": Profile(Decoding(beam=2, hypotheses=2, shortlist=True)),
    "best": Profile(Decoding(beam=4, hypotheses=4)),
}
