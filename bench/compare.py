"""Time rkpd beside its peers, check that they agree, and print the ratios against the targets."""

import argparse
import importlib
import json
import pkgutil
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

import peers
from peers.case import Case, Race

MODULES = [module.name for module in pkgutil.iter_modules(peers.__path__) if module.name != "case"]
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
MAX_ROUNDS = 50
HOPELESS = 3  # a peer this many times slower than the fastest is not run again


@dataclass(frozen=True)
class Result:
    work: str
    label: str
    threads: int
    target: float
    floor: float
    seconds: float
    peer: str
    peer_seconds: float
    ratio: float
    agree: bool


def run(case: Case, race: Race, threads: int, options: argparse.Namespace) -> Result:
    """The best time of each, over rounds in which all take turns."""
    clock = CLOCKS[options.clock]
    runners = {"rkpd": race.ours, **race.peers}
    best = dict.fromkeys(runners, float("inf"))

    def timed(name: str) -> object:
        start = clock()
        result = runners[name](threads)
        best[name] = min(best[name], clock() - start)
        return result

    ours = timed("rkpd")
    agreements = [race.agree(ours, timed(name)) for name in race.peers]
    deadline = time.perf_counter() + options.budget
    for done in range(1, MAX_ROUNDS):
        if done >= options.rounds and time.perf_counter() > deadline:
            break
        fastest = min(best[name] for name in race.peers)
        for name in ["rkpd", *(name for name in race.peers if best[name] <= HOPELESS * fastest)]:
            timed(name)
    peer = min(race.peers, key=best.__getitem__)
    times = best["rkpd"], peer, best[peer], best[peer] / best["rkpd"]
    return Result(case.work, case.label, threads, case.target, case.floor, *times, all(agreements))


def print_result(result: Result) -> None:
    print(
        f"{result.work:<22} {result.label:<40} {result.threads:>7} {1e3 * result.seconds:>10.2f} "
        f"{1e3 * result.peer_seconds:>10.2f} {result.ratio:>7.2f}  {result.peer}"
        + ("" if result.agree else "  RESULTS DIFFER"),
        flush=True,
    )


def print_summary(results: list[Result]) -> None:
    print(f"\n{'work':<22} {'threads':>7} {'geo. mean':>10} {'target':>7} {'minimum':>8} {'floor':>6}")
    for work, threads in dict.fromkeys((result.work, result.threads) for result in results):
        group = [result for result in results if (result.work, result.threads) == (work, threads)]
        mean, least = geometric_mean(r.ratio for r in group), min(r.ratio for r in group)
        target, floor = group[0].target, group[0].floor
        verdict = "met" if mean >= target and least >= floor else "MISSED"
        if not all(result.agree for result in group):
            verdict = "RESULTS DIFFER"
        print(f"{work:<22} {threads:>7} {mean:>10.2f} {target:>7g} {least:>8.2f} {floor:>6g}  {verdict}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", help=f"any of {', '.join(MODULES)} (default: all)")
    parser.add_argument("--only", default="", help="run the cases whose work and input contain this text")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--budget", type=float, default=1.0, help="seconds of repeats for each case")
    parser.add_argument("--rounds", type=int, default=2, help="the fewest rounds, whatever the budget")
    parser.add_argument(
        "--clock", choices=CLOCKS, default="wall", help="cpu suits a busy machine, at 1 thread"
    )
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()
    if unknown := set(options.modules) - set(MODULES):
        parser.error(f"no module {', '.join(sorted(unknown))}; choose from {', '.join(MODULES)}")
    return options


def main() -> int:
    """Fails if results differ. A missed target depends on the machine, so it is only reported."""
    options = parse_options()
    modules = [importlib.import_module(f"peers.{name}") for name in options.modules or MODULES]
    cases = [
        case for module in modules for case in module.cases() if options.only in f"{case.work} {case.label}"
    ]
    if not cases:
        sys.exit(f"no case matches {options.only!r}")
    print(f"{'work':<22} {'input':<40} {'threads':>7} {'rkpd, ms':>10} {'peer, ms':>10} {'ratio':>7}  peer")
    results = []
    for case in cases:
        race = case.prepare()
        for threads in options.threads:
            results.append(run(case, race, threads, options))
            print_result(results[-1])
    print_summary(results)
    if options.json:
        options.json.write_text(json.dumps([asdict(result) for result in results], indent=1) + "\n")
    return int(not all(result.agree for result in results))


if __name__ == "__main__":
    sys.exit(main())
