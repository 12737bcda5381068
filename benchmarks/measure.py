"""Time one contender in a process of its own: measure.py WORK INTERFACE MODEL SECONDS. It prints JSON."""

import json
import resource
import sys
import time
from pathlib import Path
from statistics import fmean, median

REPEATS, SINGLE_TEXTS = 3, 21


def open_contender(work, interface, model):
    if interface == "peer":
        import peers

        return getattr(peers, f"load_{model}")(work)
    if interface == "predictor":
        sys.path.insert(0, str(work / model))
        from predictor import Predictor

        return Predictor(work / model)
    import hf_absa

    if interface == "load":
        return hf_absa.load(work / model, device="cpu")
    from transformers import pipeline

    options = {"top_k": None, "batch_size": 32} if interface == "text-classification" else {}
    return pipeline(interface, model=str(work / model), device="cpu", **options)


def seconds(run, texts):
    started = time.perf_counter()
    run(texts)
    return time.perf_counter() - started


def speed(run, texts, first, limit):
    """Return texts a second. A slow contender gets as many as take `limit` seconds, allowing for their length."""
    sample = texts[:first]
    while len(sample) < len(texts) and (taken := seconds(run, sample)) < limit / 2:
        sample = texts[: int(len(sample) * min(limit / taken, 8))]
    characters = sum(map(len, sample)) / median(seconds(run, sample) for _ in range(REPEATS))
    return characters / fmean(map(len, texts))


def peak_memory():
    """Linux's `ru_maxrss` starts from the parent process's, so its own count is read where there is one."""
    if (status := Path("/proc/self/status")).exists():
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main(work, interface, model, limit):
    data = json.loads((work / "data.json").read_text("utf-8"))
    run = open_contender(work, interface, model)
    run(data["short"][:1])
    result = {"ready_at": time.time(), "memory": peak_memory()}
    result["one"] = median(seconds(run, [text]) for text in data["short"][:SINGLE_TEXTS])
    result["short"] = speed(run, data["short"], 32, limit)
    result["long"] = speed(run, data["long"], 2, limit / 3)
    print(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], float(sys.argv[4]))
