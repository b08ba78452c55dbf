"""Requests a second with 32 in flight and with one, against a loopback server that takes a second over each.

It times `karum.make_labels` whole, on invented tablets, with an empty cache. The server is a process of its own.
"""

import os
import sys
import tempfile
import time
from multiprocessing import Process, Queue
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from servers import ScriptedLLM, serving

import karum

SECONDS, ROUNDS = 1.0, 20


def slow_label(call):
    time.sleep(SECONDS)
    return {
        "translations": [
            f"I gave {each['transliteration'].split()[0]} minas of tin." for each in call.facts["sentences"]
        ]
    }


def serve(addresses):
    with serving(ScriptedLLM(slow_label)) as url:
        addresses.put(f"{url}/v1")
        time.sleep(3600)


def rate(url, concurrency, count):
    with tempfile.TemporaryDirectory() as name:
        os.environ["KARUM_CACHE"], table, corpus = name, Path(name, "tablets.csv"), Path(name, "karum.db")
        rows = "".join(f"t{number},{number} ma-na AN.NA a-dí-in\n" for number in range(2, count + 2))
        table.write_text(f"id,transliteration\n{rows}", encoding="utf-8")
        karum.import_files(table, corpus=corpus)
        karum.align(corpus)
        start = time.perf_counter()
        report = karum.make_labels(llm=karum.LLM("slow", base_url=url, concurrency=concurrency), corpus=corpus)
        assert report.editions == report.llm.calls == count
        return count / (time.perf_counter() - start)


if __name__ == "__main__":
    os.environ.pop("OPENAI_API_KEY", None)
    Process(target=serve, args=[addresses := Queue()], daemon=True).start()
    rate(url := addresses.get(), 1, 1)  # The libraries are loaded before either is timed.
    serial, parallel = (rate(url, concurrency, ROUNDS * concurrency) for concurrency in (1, 32))
    print(f"One in flight: {serial:.2f} a second; 32: {parallel:.1f}; ratio {parallel / serial:.1f}")
