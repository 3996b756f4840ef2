import asyncio
import json
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from modeling_mwp import check, practice, solve
from modeling_mwp.cli.common import LOOPBACK, listening
from modeling_mwp.loading import load_checkpoint
from modeling_mwp.serving.http import batching
from modeling_mwp.serving.http.batching import Batcher, Busy
from modeling_mwp.serving.jobs import Job

JARS = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"
httpx = pytest.importorskip("httpx")


def start():
    command = [sys.executable, "-m", "modeling_mwp", "serve", "--model", "small", "--port", "0"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
    return process, httpx.Client(base_url=address, timeout=90, trust_env=False)


@pytest.fixture(scope="module")
def client():
    process, client = start()
    with process, client:
        yield client
        process.terminate()
        assert (process.communicate()[0], process.returncode) == ("", 0)  # so no text was logged


def test_the_routes_give_the_records_of_the_python_api(client):
    assert client.post("/solve", json={"problem": JARS, "top_k": 2}).json() == solve(JARS, "small", top_k=2).to_dict()
    assert (
        client.post("/check", json={"problem": JARS, "response": "25"}).json()
        == check(JARS, "25", model="small").to_dict()
    )
    made = client.post("/practice", json={"problem": JARS, "count": 2, "seed": 3}).json()["practice"]
    assert made == [one.to_dict() for one in practice(JARS, 2, 3, "small")]
    assert (
        client.post("/solve", json={"problem": JARS, "explain": True}).json()["hints"] == solve(JARS, "small").hints()
    )
    assert client.get("/health").json()["languages"] == ["en", "zh"]


def test_a_bad_item_of_a_list_fails_alone(client):
    solved = client.post(
        "/solve", content=json.dumps({"problems": ["\ud800", JARS]}), headers={"content-type": "application/json"}
    )
    rows = [{"problem": JARS, "response": "21", "key": key} for key in ("#REF!", 21)]
    for reply in (
        solved,
        client.post("/check", json={"responses": rows}),
        client.post("/practice", json={"problems": ["", JARS]}),
    ):
        assert [bool(record["error"]) for record in reply.json()] == [True, False]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"problem": "1" * 1_000_001}, 413, "large"),
        ({"problems": ["1"] * 257}, 422, "problems: List should have at most 256"),
        ({"problem": JARS, "top_k": 11}, 422, "top_k: Input should be less than or equal to 10"),
        ({"problem": JARS, "topk": 2}, 422, "topk: Extra inputs"),
    ],
    ids=["size", "length", "value", "name"],
)
def test_a_request_past_a_limit_is_refused_and_not_echoed(client, body, status, words):
    reply = client.post("/solve", json=body)
    assert (reply.status_code, words in reply.text.lower() + reply.text, "jars" in reply.text) == (status, True, False)


def test_the_description_has_the_records_fields(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert schemas["Solved"]["properties"].keys() == solve(JARS, "small").to_dict(explain=True).keys()
    assert schemas["Verdict"]["properties"].keys() == check(JARS, "21", model="small").to_dict().keys()


def test_a_connection_holds_no_reply_back():
    with listening(LOOPBACK, 0) as server, socket.create_connection(server.getsockname()), server.accept()[0] as taken:
        assert taken.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_sigterm_lets_the_work_in_hand_finish():
    process, client = start()
    with process, client, ThreadPoolExecutor() as pool:
        reply = pool.submit(client.post, "/solve", json={"problems": [JARS] * 256})
        while not client.get("/health").json()["waiting"]:
            assert not reply.done()
        process.send_signal(signal.SIGTERM)
        assert ([record["answer"] for record in reply.result().json()], process.wait(90)) == ([21] * 256, 0)


def test_what_waits_is_batched_and_a_full_queue_turns_more_away(monkeypatch):
    small, sizes, free = load_checkpoint("small"), [], threading.Event()
    monkeypatch.setattr(batching, "MAX_WAITING", 4)

    def generate(batches, *options):
        sizes.append(sum(len(batch["input_ids"]) for batch in batches))
        assert free.wait(90)
        return small.generate(batches, *options)

    async def serve():
        batcher = Batcher(replace(small, generate=generate))
        tasks = [asyncio.create_task(batcher.submit(Job("solve", [JARS])))]
        while not sizes:
            await asyncio.sleep(0.01)
        tasks += [
            asyncio.create_task(batcher.submit(Job("solve", [JARS.replace("18", str(n))]))) for n in (20, 30, 40, 50)
        ]
        await asyncio.sleep(0)
        free.set()
        return await asyncio.gather(*tasks, return_exceptions=True), batcher.waiting

    (*replies, last), waiting = asyncio.run(serve())
    assert ([records[0]["answer"] for records in replies], type(last), sizes, waiting) == (
        [21, 23, 33, 43],
        Busy,
        [1, 3],
        0,
    )
