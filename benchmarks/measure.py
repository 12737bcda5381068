"""Time one contender in a process of its own: measure.py WORK INTERFACE MODEL. It prints JSON."""

import json
import resource
import sys
import time
from pathlib import Path
from statistics import median

REPEATS = 3
# A slow contender gets only as many of a workload's texts as take about this long.
SECONDS_A_REPEAT = 3.0
SINGLE_TEXTS = 30


def open_contender(work, interface, model):
    if interface == "peer":
        import peers

        name, _, batch_size = model.partition("-")
        return getattr(peers, f"load_{name}")(work, *map(int, filter(None, [batch_size])))
    import hf_absa

    if interface == "python":
        return hf_absa.load(work / model, device="cpu")
    from transformers import pipeline

    options = {"top_k": None, "batch_size": 32} if interface == "text-classification" else {}
    return pipeline(interface, model=str(work / model), device="cpu", **options)


def seconds(run, texts):
    started = time.perf_counter()
    run(texts)
    return time.perf_counter() - started


def main(work, interface, model):
    data = json.loads((work / "data.json").read_text("utf-8"))
    run = open_contender(work, interface, model)
    run(data["short"][:1])
    result = {"ready_at": time.time()}
    result["one"] = median(seconds(run, [text]) for text in data["short"][:SINGLE_TEXTS])
    for name in ("short", "many", "long"):
        texts = data.get(name) or (work / "many.txt").read_text("utf-8").splitlines()
        probe = texts[-8 if name == "long" else -64 :]
        speed = len(probe) / seconds(run, probe)
        if speed < 1500:
            texts = texts[: max(len(probe), int(SECONDS_A_REPEAT * speed))]
        if name == "many" and len(texts) <= len(data["short"]):
            continue  # the sample would be no larger than the last workload
        result[name] = [len(texts) / median(seconds(run, texts) for _ in range(REPEATS)), len(texts)]
    answers = run(data["test_texts"])
    result["answers"] = answers.tolist() if hasattr(answers, "tolist") else answers
    result["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
