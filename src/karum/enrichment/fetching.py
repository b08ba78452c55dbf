"""Fetch OARE's replies: one at a time, with a pause between them, and each only once."""

import hashlib
import time
from importlib.metadata import version
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from karum.errors import InputError, KarumError
from karum.formats.files import replacing
from karum.formats.oare import OareText, read_reply

_TIMEOUT = 120  # Seconds.
# Its waits double, unless Retry-After says how long.
_RETRY = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)
_FAILURES_IN_A_ROW, _REFUSALS_IN_A_ROW = 3, 30
_REFUSALS = {403: "restricted", 404: "not found"}


class Fetcher:
    def __init__(self, url: str, cache: Path, delay: float, refresh: bool) -> None:
        self._url, self._delay, self._refresh = url.rstrip("/"), delay, refresh
        self._folder = cache / hashlib.sha256(self._url.encode()).hexdigest()[:16]
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"karum/{version('karum')}"
        self._session.mount(self._url, HTTPAdapter(max_retries=_RETRY))
        self.calls = self._failures = 0
        self._refused: list[Path] = []

    def close(self) -> None:
        self._session.close()

    def text(self, oare_id: str) -> OareText | str:
        """The text, or why there is none. Only a refusal is remembered; after a failure the next run asks again."""
        path = self._folder / f"{oare_id}.json"
        if path.exists() and not self._refresh and (known := _understood(path.read_bytes())):
            return known
        time.sleep(self._delay * bool(self.calls))
        self.calls += 1
        try:
            response = self._session.get(f"{self._url}/text_epigraphies/text/{oare_id}", timeout=_TIMEOUT)
        except ValueError:
            raise InputError(f"{self._url} is not an address such as https://host/api/v2") from None
        except requests.RequestException as error:
            return self._failed(f"no connection ({type(error).__name__})", is_last=True)
        content = _REFUSALS.get(status := response.status_code, "").encode() or response.content * (status == 200)
        if not (found := _understood(content)):
            return self._failed("not a reply of OARE's" if status == 200 else f"HTTP {status}", status == 429)
        self._failures = 0
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
        self._refused = [*self._refused, path] if isinstance(found, str) else []
        if len(self._refused) == _REFUSALS_IN_A_ROW:  # It is the client that is refused, or the address that is wrong.
            for each in self._refused:
                each.unlink(missing_ok=True)
            self._failed(f"{_REFUSALS_IN_A_ROW} texts in a row are {found}", is_last=True)
        return found

    def _failed(self, reason: str, is_last: bool) -> str:
        self._failures += 1
        if is_last or self._failures == _FAILURES_IN_A_ROW:
            raise KarumError(f"{self._url} does not answer as it should: {reason}. The same command goes on from here.")
        return reason


def _understood(content: bytes) -> OareText | str | None:
    try:
        return content.decode() if content in map(str.encode, _REFUSALS.values()) else read_reply(content, "")
    except InputError:
        return None
