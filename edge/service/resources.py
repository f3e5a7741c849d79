"""What the settings point to on disk. Read whole before use, so a bad reload changes nothing."""

import logging
from dataclasses import dataclass

from edge.config import Settings
from edge.errors import UserError
from edge.packs.manifest import Pack
from edge.packs.store import installed_packs
from edge.service.deny_list import load_deny_list
from edge.service.glossaries import Glossaries, load_glossaries
from edge.text.glossary import Glossary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resources:
    packs: list[Pack]
    all_packs_opened: bool
    glossaries: Glossaries
    deny_list: Glossary | None


def load_resources(settings: Settings) -> Resources:
    packs, problems = installed_packs(settings.models)
    for problem in problems:
        log.error("%s", problem)
    if not packs:
        raise UserError(
            f"There is no model pack in {settings.models}. Run `telnet-trans models add starter`, "
            "or without a network, `telnet-trans models install FILE`."
        )
    encoding = settings.glossary_encoding
    deny_list = load_deny_list(settings.deny_list, encoding) if settings.deny_list else None
    return Resources(packs, not problems, load_glossaries(settings.glossary, encoding), deny_list)
