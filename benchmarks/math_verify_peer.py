"""Runs under an interpreter that has math-verify: reads [formula, options] pairs, writes what it accepts."""

import json
import sys
import time

from math_verify import parse, verify

verify(parse("$1+1$"), parse("$2$"))
results = []
for formula, options in json.load(sys.stdin):
    started = time.perf_counter()
    gold = parse(f"${formula}$")
    accepted = [letter for letter, text in options.items() if verify(gold, parse(f"${text}$"))]
    results.append((accepted, time.perf_counter() - started))
json.dump(results, sys.stdout)
