"""The translation service that every front end calls."""

import time
from collections import Counter

from edge import __version__
from edge.config import Settings
from edge.engine.profiles import PROFILES
from edge.engine.supervisor import Supervisor
from edge.errors import Code, RequestError
from edge.loop import Loop
from edge.service.cache import Cache
from edge.service.job import Job, Order, Workplace
from edge.service.keys import KeyFile
from edge.service.resources import Resources, load_resources
from edge.service.routes import PIVOT, Routes
from edge.service.scheduler import Scheduler
from edge.text.detect import detect
from edge.text.languages import language_name
from edge.text.pipeline import Plan
from edge.text.screen import screen

_COUNTERS = (
    *("requests", "cache_hits", "model_calls", "fallbacks"),
    *("model_loads", "worker_starts", "worker_failures", "connections", "bans"),
    *(code.lower() for code in Code),
)
_MAX_ORDERS = 64
_UNDETERMINED = "und"


class Service:
    def __init__(self, loop: Loop, settings: Settings) -> None:
        self.settings = settings
        self.counters: Counter[str] = Counter(dict.fromkeys(_COUNTERS, 0))
        self.cache = Cache()
        self.engine = Supervisor(loop, settings, self.counters)
        self.draining = False
        self._started = time.monotonic()
        self._in_progress: set[Job] = set()
        scheduler = Scheduler(self.engine, self.cache, self.counters)
        self._workplace = Workplace(
            loop, scheduler, self.cache, self.counters, self._in_progress, self._load
        )
        self._worker_recipe: object = None
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Requests in progress finish with what they started with."""
        self._resources: Resources = load_resources(settings)
        packs = self._resources.packs
        self.settings = settings
        self.routes = Routes(packs)
        self.key_file = KeyFile(settings.key_file) if settings.key_file else None
        self.cache.limit(settings.cache_size, settings.cache_bytes)
        self._orders: dict[tuple[str, str, str | None], Order] = {}
        recipe = ([pack.fingerprint for pack in packs], settings.threads, settings.model_memory)
        self.engine.configure(settings, packs[0], restart=recipe != self._worker_recipe)
        self._worker_recipe = recipe

    def accept(self, lines: list[str], source: str, target: str, glossary: str | None) -> Job:
        """Raises RequestError, or returns a job that must be started at once."""
        if self.draining:
            raise RequestError(Code.BUSY, "The server is stopping. Send the request again later.")
        screen(lines, self._resources.deny_list)
        if source.lower() == "auto":
            order = self._detected_order(lines, target, glossary)
        else:
            order = self._order(source, target, glossary)
        job = Job(self._workplace, order, lines)
        if len(self._in_progress) < self.settings.max_requests:
            self._in_progress.add(job)
        elif not job.answer_from_cache():
            raise RequestError(Code.BUSY, f"Send the request again in a moment. {self._load()}")
        self.counters["requests"] += 1
        return job

    def detect(self, lines: list[str]) -> tuple[str, float]:
        found = detect("\n".join(lines), self.routes.sources)
        return found.language or _UNDETERMINED, found.confidence

    def abort(self, error: RequestError) -> None:
        for job in list(self._in_progress):
            job.fail(error)

    def stats(self) -> dict[str, object]:
        return {
            "version": __version__,
            "uptime_seconds": int(time.monotonic() - self._started),
            "worker": self.engine.state,
            "in_progress": len(self._in_progress),
            "max_requests": self.settings.max_requests,
            "cache_entries": len(self.cache.answers) + len(self.cache.lines),
            "cache_bytes": self.cache.answers.size + self.cache.lines.size,
            **self.counters,
        }

    def _load(self) -> str:
        used, limit = len(self._in_progress), self.settings.max_requests
        return f"Current load: {used}/{limit} ({100 * used // limit}%)"

    def _detected_order(self, lines: list[str], target: str, glossary: str | None) -> Order:
        target = self.routes.language(target)
        source = detect("\n".join(lines), self.routes.sources | {target}).language
        if source and self.routes.find(source, target) is None:
            raise self.routes.refusal(
                f"The text looks like {language_name(source)} ({source}), "
                f"and no pack takes that to {language_name(target)}."
            )
        order = self._order(source or target, target, glossary)
        return Order(order.plan, order.key, (f"source {source or _UNDETERMINED}", *order.notes))

    def _order(self, source: str, target: str, glossary: str | None) -> Order:
        if not (order := self._orders.get((source, target, glossary))):
            if len(self._orders) >= _MAX_ORDERS:
                self._orders.clear()
            languages = self.routes.language(source), self.routes.language(target)
            order = self._orders[source, target, glossary] = self._new_order(*languages, glossary)
        return order

    def _new_order(self, source: str, target: str, glossary_name: str | None) -> Order:
        route = self.routes.find(source, target)
        if route is None or target not in self.routes.sources | self.routes.targets:
            raise self.routes.refusal(
                f"No pack takes {language_name(source)} to {language_name(target)}."
            )
        profile = self.settings.profile
        glossaries = self._resources.glossaries
        glossary = glossaries.select(source, target, glossary_name) if route else None
        parts = [source, target, profile, glossary.fingerprint if glossary else ""]
        key = " ".join([*parts, *(leg.pack.fingerprint for leg in route)]) + "\n"
        notes = (f"pivot {PIVOT}",) if len(route) > 1 else ()
        return Order(Plan(route, PROFILES[profile], glossary), key, notes)
