"""Ask questions, check the replies, and ask again with the reason. Every LLM step goes through here."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from karum.extras import require_extra
from karum.llm.cache import ReplyCache
from karum.llm.prompting import load_prompts
from karum.llm.questions import BadReply, Question, Reply, Result
from karum.llm.requests import Request, request_for
from karum.llm.settings import LLM
from karum.llm.usage import Usage
from karum.progress import progress_bar

if TYPE_CHECKING:
    from karum.llm.sending import Sender


@dataclass(eq=False)
class Answer(Generic[Result]):
    """A result that passed its check, or else the last `fault`. It has neither if it was left open."""

    question: Question[Result]
    result: Result | None = None
    fault: str = ""
    failures: list[tuple[str, str]] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return self.result is None and not self.fault


class Client:
    """It has no `sender` in a dry run."""

    def __init__(
        self, url: str, prompts: dict[str, str], cache: ReplyCache, usage: Usage, sender: "Sender | None"
    ) -> None:
        self.llm, self.usage = usage.llm, usage
        self._url, self._prompts, self._cache, self._sender = url, prompts, cache, sender

    def ask(self, title: str, questions: Sequence[Question[Result]]) -> list[Answer[Result]]:
        answers = [Answer(each) for each in questions]
        for attempt in range(self.llm.attempts):
            due = [each for each in answers if each.is_open and len(each.failures) == attempt]
            self._round(f"{title} again" if attempt else title, due)
        unanswered = [each.fault for each in answers if each.fault]
        if self._sender and unanswered and not self.usage.replies:
            raise self._sender.failure(unanswered[0])
        self.usage.questions += len(answers)
        for answer in answers:
            self.usage.passed += answer.result is not None
            self.usage.unasked += answer.is_open
            if answer.fault:
                self.usage.note_fault(answer.fault)
        return answers

    def foresee(self, question: Question[Any]) -> None:
        """In a dry run, count a question like one that only a reply could lead to."""
        if not self._sender:
            self._estimate(request_for(question, (), self.llm, self._prompts, self._url))

    def _estimate(self, request: Request) -> None:
        self.usage.calls += 1
        self.usage.tokens_in += request.expected_in
        self.usage.tokens_out += request.expected_out

    def _round(self, title: str, answers: Sequence[Answer[Any]]) -> None:
        waiting: dict[str, list[Answer[Any]]] = defaultdict(list)

        def uncached() -> Iterator[Request]:
            """Made one at a time, since they may hold images."""
            for answer in answers:
                request = request_for(answer.question, answer.failures, self.llm, self._prompts, self._url)
                if request.key not in waiting and (reply := self._cache.read(request.key)):
                    self.usage.cached += 1
                    self._judge(answer, reply)
                    advance()
                    continue
                waiting[request.key].append(answer)
                if len(waiting[request.key]) == 1:
                    yield request

        with progress_bar(title, len(answers), visible=bool(answers)) as advance:
            if not self._sender:
                for request in uncached():
                    self._estimate(request)
                return
            for key, outcome in self._sender.send(uncached()):
                for answer in waiting.pop(key, ()):
                    if isinstance(outcome, Reply):
                        self._judge(answer, outcome)
                    else:
                        answer.fault = str(outcome)
                    advance(note=f"({self.usage.tokens:,} tokens)")

    def _judge(self, answer: Answer[Any], reply: Reply) -> None:
        self.usage.replies += 1
        try:
            answer.result = answer.question.result_of(reply)
        except BadReply as fault:
            answer.failures.append((reply.text, str(fault)))
            if len(answer.failures) == self.llm.attempts:
                answer.fault = str(fault)


@contextmanager
def open_client(llm: LLM, folder: Path) -> Iterator[Client]:
    """`folder` is the cache's. Whatever is wrong with the settings is reported here, before any work is done."""
    require_extra("llm", "--llm")
    from karum.llm.sending import Sender
    from karum.llm.server import address_of

    url, prompts, usage = address_of(llm), load_prompts(llm.prompts), Usage(llm)
    with ExitStack() as stack:
        if not llm.cache:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cache = ReplyCache(folder)
        sender = None if llm.dry_run else stack.enter_context(closing(Sender(url, cache, usage)))
        yield Client(url, prompts, cache, usage, sender)
