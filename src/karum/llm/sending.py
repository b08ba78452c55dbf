"""Send requests, several at once or as batches, within a budget. Each reply is cached the moment that it comes."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from threading import Thread

from karum.errors import KarumError
from karum.llm import batches
from karum.llm.cache import ReplyCache
from karum.llm.questions import Reply
from karum.llm.requests import Request
from karum.llm.server import NoReply, Server
from karum.llm.usage import Usage

Outcomes = Iterator[tuple[str, Reply | NoReply]]
_FAILURES_IN_A_ROW = 20


class Sender:
    def __init__(self, url: str, cache: ReplyCache, usage: Usage) -> None:
        self._llm, self._cache, self._usage = usage.llm, cache, usage
        self._server = Server(usage.llm, url)
        self._costs: dict[str, int] = {}  # The most that each request under way can cost.
        self._reserved = self._failures = 0
        cache.require_writable()

    def close(self) -> None:
        self._server.api.close()

    def send(self, requests: Iterable[Request]) -> Outcomes:
        """Each request's outcome, in any order. Those that the budget has no room for have none."""
        begun, notes = batches.open_batches(self._cache), dict[batches.Note, None]()

        def unbegun() -> Iterator[Request]:
            for request in requests:
                if request.key in begun:
                    notes[begun[request.key]] = None
                else:
                    yield request

        yield from (self._in_batches if self._llm.batch else self._at_once)(unbegun())
        for note in notes:  # An earlier run has paid for these.
            for key, outcome in batches.collect(note, self._server, self._cache):
                self._usage.cached += isinstance(outcome, Reply)
                yield key, outcome

    def _at_once(self, requests: Iterator[Request]) -> Outcomes:
        flying: dict[Future[Reply | NoReply], str] = {}

        def landed() -> Outcomes:
            for future in wait(flying, return_when=FIRST_COMPLETED).done:
                key, outcome = flying.pop(future), future.result()
                yield self._settled(key, outcome)
                self._failures = self._failures + 1 if _is_servers_fault(outcome) else 0
                if self._failures >= _FAILURES_IN_A_ROW:
                    raise self.failure(outcome)

        try:
            for request in requests:
                while flying and (len(flying) >= self._llm.concurrency or not self._has_room(request)):
                    yield from landed()
                if self._reserve(request):
                    flying[future := Future[Reply | NoReply]()] = request.key
                    # A pool's threads would keep a program that is told to stop waiting for a slow server.
                    Thread(target=self._complete, args=(request, future), daemon=True).start()
            while flying:
                yield from landed()
        except KarumError:
            wait(flying)  # They are being paid for, and so should reach the cache.
            raise

    def _complete(self, request: Request, future: Future[Reply | NoReply]) -> None:
        try:
            self._cache.write(request.key, reply := self._server.complete(request.body))
        except NoReply as error:
            future.set_result(error)
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(reply)

    def _in_batches(self, requests: Iterator[Request]) -> Outcomes:
        """Replies mostly cost far less than is set aside for them, which leaves room for another batch."""
        held: list[Request] = []

        def affordable() -> Iterator[Request]:
            while request := held.pop() if held else next(requests, None):
                if self._costs and not self._has_room(request):
                    held.append(request)
                    return
                if self._reserve(request):
                    yield request

        while notes := batches.submit(affordable(), self._server, self._cache):
            for note in notes:
                yield from (self._settled(*each) for each in batches.collect(note, self._server, self._cache))

    def _has_room(self, request: Request) -> bool:
        spent = self._usage.tokens + self._usage.elsewhere + self._reserved
        return self._llm.budget is None or spent + request.most <= self._llm.budget

    def _reserve(self, request: Request) -> bool:
        if not self._has_room(request):
            self._usage.next_cost = self._usage.next_cost or request.most
            return False
        self._costs[request.key] = request.most
        self._reserved += request.most
        return True

    def _settled(self, key: str, outcome: Reply | NoReply) -> tuple[str, Reply | NoReply]:
        most = self._costs.pop(key)
        self._reserved -= most
        self._usage.calls += 1
        if isinstance(outcome, Reply):
            self._usage.tokens += outcome.tokens or most  # Reasoning is billed, and may not be shown.
        return key, outcome

    def failure(self, last: object) -> KarumError:
        return KarumError(
            f"{self._server.name} gives no replies ({last}). Nothing was changed, and any earlier replies are cached."
        )


def _is_servers_fault(outcome: Reply | NoReply) -> bool:
    """A run of tablets that are too long for the model says nothing of those after them."""
    return isinstance(outcome, NoReply) and not str(outcome).startswith(("HTTP 400", "HTTP 413", "HTTP 422"))
