"""Load `mwp serve` with wrk, and compare it with `solve`'s batched rate: OMP_NUM_THREADS=1 python eval/load.py"""

import json
import random
import subprocess
import tempfile
from pathlib import Path

import click

from modeling_mwp import solve
from modeling_mwp.cli.common import LOOPBACK, reporting
from modeling_mwp.data.corpus import load_corpus_with_report
from modeling_mwp.resources import TRAIN
from timing.clocks import per_second
from timing.server import Server, serving

SCRIPT = Path(__file__).parent / "timing/requests.lua"
BATCH = 64


def wrk(server: Server, bodies: Path, clients: int, seconds: int) -> dict[str, float]:
    options = ["--threads=1", f"--connections={clients}", f"--duration={seconds}s", "--timeout=60s"]
    address = f"http://{LOOPBACK}:{server.port}/solve"
    printed = subprocess.check_output(["wrk", *options, f"--script={SCRIPT}", address, "--", bodies], text=True)
    return json.loads(printed.splitlines()[-1])


@click.command(help=__doc__)
@click.option("--model", help="Default: the bundled model for each language.")
@click.option("--clients", type=click.IntRange(1), default=16, show_default=True)
@click.option("--seconds", type=click.IntRange(1), default=20, show_default=True, help="Of each round.")
@click.option("--requests", type=click.IntRange(1), default=2000, show_default=True, help="Go on until so many.")
def main(model: str | None, clients: int, seconds: int, requests: int) -> None:
    with reporting(), tempfile.TemporaryDirectory() as scratch, serving(model) as server:
        rows = load_corpus_with_report(TRAIN / "corpus/curriculum/validation")[0]
        texts, bodies, rng, sent = list(rows["problem"]), Path(scratch, "bodies.jsonl"), random.Random(0), 0
        server.post("/solve", {"problems": texts[:: len(texts) // 200]})  # so that every graph has been started
        solve(texts[:: len(texts) // 200], model)
        click.echo("| Requests | Failed | A second | Of the batched rate | Median ms | 99th percentile | MB |")
        click.echo("|--:" * 7 + "|")
        while sent < requests:
            drawn = rng.sample(texts, 4 * BATCH)  # few, so that both clocks time the same problems
            bodies.write_text("".join(json.dumps({"problem": text}) + "\n" for text in drawn), encoding="ascii")
            batches = [drawn[start : start + BATCH] for start in range(0, len(drawn), BATCH)]
            batched = per_second(lambda batch: solve(batch, model), batches, len(drawn))
            found = wrk(server, bodies, clients, seconds)
            sent, rate = sent + int(found["requests"]), found["requests"] / found["seconds"]
            cells = [f"{sent:,}", found["failed"], round(rate), f"{rate / batched:.0%}"]
            cells += [round(found["median_ms"]), round(found["p99_ms"]), server.megabytes()]
            click.echo(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
