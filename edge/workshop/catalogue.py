"""The models that `models add` knows by a short name."""

import re
from dataclasses import dataclass

from edge.errors import UserError
from edge.packs.store import STARTER
from edge.workshop.pairs import parse_direction

_OPUS_LICENCES = {"en-zh": "Apache-2.0", "zh-en": "CC-BY-4.0"}


@dataclass(frozen=True)
class HubModel:
    name: str
    repository: str
    revision: str | None = None
    licence: str = ""  # where empty, the model card says


def look_up(name: str) -> HubModel:
    """A catalogue name, or a hub name like google/flan-t5-small."""
    if name == STARTER:
        revision = "df1b051c49625cf57a3d0d8d3863ed4d13564fe4"
        return HubModel(STARTER, "google-t5/t5-small", revision, "Apache-2.0")
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        return HubModel(name.split("/")[1], name)
    try:
        direction = parse_direction(name)
    except UserError:
        raise UserError(
            f"{name} is not a model. Give `starter`, a pair like en-zh, a hub name like "
            "google/flan-t5-small, or a folder that holds config.json."
        ) from None
    # One model serves both Chinese scripts.
    pair = "-".join(code.split("-")[0] for code in direction)
    return HubModel(pair, f"Helsinki-NLP/opus-mt-{pair}", licence=_OPUS_LICENCES.get(pair, ""))
