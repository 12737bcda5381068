"""Time `hf-absa serve` against `load` and a plain FastAPI wrapper of the same model: serving.py MODEL.

Each server runs in a process of its own, on a free loopback port. Every client sends one text, waits for the answer
and sends the next. The clients share the machine's cores with the server, so they are kept as light as can be.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import cycle
from statistics import quantiles

HOST = "127.0.0.1"
WARM_UP_SHARE = 0.15
LONGEST_SECONDS = 15


def serve_plainly(model):
    """What one would write in five minutes: a route that calls the model."""
    from fastapi import FastAPI
    from pydantic import BaseModel

    import hf_absa
    from hf_absa.web.running import listen, run_app, url_of

    class Body(BaseModel):
        inputs: str

    app, analyzer = FastAPI(), hf_absa.load(model)
    analyzer("The first call is the slowest.")

    @app.post("/predict")
    def predict(body: Body):
        return analyzer(body.inputs)

    with listen(HOST, 0) as listener:
        print(url_of(listener), file=sys.stderr, flush=True)
        run_app(app, listener)


@contextmanager
def started(arguments):
    """Yield the port of a server that these arguments to Python start."""
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while not (address := re.search(rf"http://{HOST}:(\d+)", said)):
                if not (line := server.stderr.readline()):
                    sys.exit(f"The server did not start:\n{said}")
                said += line
            yield int(address[1])
        finally:
            server.terminate()


async def time_server(port, texts, clients, seconds):
    """Return the texts a second, and the latencies of the answers that came after the warm-up."""
    bodies = cycle(json.dumps({"inputs": text}).encode() for text in texts)
    head = f"POST /predict HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\nContent-Length: ".encode()
    warm = time.perf_counter() + WARM_UP_SHARE * seconds
    end, latencies = warm + seconds, []

    async def client():
        reader, writer = await asyncio.open_connection(HOST, port)
        while (sent := time.perf_counter()) < end:
            body = next(bodies)
            writer.write(b"%b%d\r\n\r\n%b" % (head, len(body), body))
            headers = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", headers)[1]))
            if not headers.startswith(b"HTTP/1.1 200"):
                raise RuntimeError(f"The server refused a request: {answer.decode()}")
            if warm <= (answered := time.perf_counter()) < end:
                latencies.append(answered - sent)
        writer.close()

    await asyncio.wait_for(asyncio.gather(*(client() for _ in range(clients))), seconds + 20)
    return len(latencies) / seconds, latencies


def time_load(analyzer, texts, seconds):
    """Return the texts a second when the model is given them all in one call."""
    analyzer(texts[:64])
    done, begun = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - begun) < seconds:
        done += len(analyzer(texts))
    return done / elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--data", default="restaurant", help="where the texts come from")
    parser.add_argument("--texts", type=int, default=1000, help="how many different texts")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=8, help=f"for each contender; at most {LONGEST_SECONDS}")
    parser.add_argument("--plain", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.plain:
        return serve_plainly(options.model)

    import hf_absa
    from hf_absa.data.opening import open_table

    # A batch computes a repeated text once, which would flatter it.
    texts = list(dict.fromkeys(text for _, text in open_table(options.data, {}).texts()))[: options.texts]
    seconds = min(options.seconds, LONGEST_SECONDS)
    in_process = time_load(hf_absa.load(options.model), texts, seconds / 2)
    servers = {
        "Plain FastAPI wrapper": [__file__, options.model, "--plain"],
        "`hf-absa serve`": ["-m", "hf_absa", "serve", options.model, "--port", "0"],
    }
    print("| | Texts a second | Share of `load` | p50, ms | p99, ms |\n|---|---|---|---|---|")
    print(f"| `load`, {len(texts):,} texts a call | {in_process:,.0f} | 100% | | |")
    speeds = []
    for name, arguments in servers.items():
        with started(arguments) as port:
            speed, latencies = asyncio.run(time_server(port, texts, options.clients, seconds))
        cuts = quantiles(latencies, n=100, method="inclusive")
        print(f"| {name} | {speed:,.0f} | {speed / in_process:.0%} | {1000 * cuts[49]:,.0f} | {1000 * cuts[98]:,.0f} |")
        speeds.append(speed)
    print(f"\nWith {options.clients} clients, `hf-absa serve` is {speeds[1] / speeds[0]:.1f}x the plain wrapper.")
    return None


if __name__ == "__main__":
    main()
