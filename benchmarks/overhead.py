"""teachdesk against bare FastMCP in the same run: a slot query, start-up over stdio, and idle memory."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.served import Wire, make_school, slot_query
from tests.support.desk import command, environment, free_port, in_subprocess, run_cli, wait_until

SESSIONS, CALLS, STARTS = 10_000, 1000, 7
BARE = """
import sys
from fastmcp import FastMCP
mcp = FastMCP("bare")
@mcp.tool
async def empty() -> dict: return {}
if sys.argv[1:]:
    import uvicorn
    app = mcp.http_app(stateless_http=True, json_response=sys.argv[2] == "json")
    uvicorn.run(app, port=int(sys.argv[1]), log_level="error")
else:
    mcp.run(show_banner=False, log_level="ERROR")
"""
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}) + "\n"


def timed(act):
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def bare_answers(url):
    try:
        return Wire(url).call("empty") == {}
    except OSError:
        return False


def compare_calls(desk, token, style, accept):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([sys.executable, "-c", BARE, str(port), style]) as process:
        try:
            wait_until(lambda: bare_answers(url))
            bare, ours = Wire(url, accept=accept), Wire(desk.url, token, accept)
            pairs = [
                (
                    timed(lambda: bare.call("empty")),
                    timed(lambda n=n: ours.call("query_available_slots", **slot_query(n))),
                )
                for n in range(CALLS)
            ]
        finally:
            process.terminate()
    empty, query = (median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"{style}: empty tool {empty:.2f} ms, slot query {query:.2f} ms, ratio {query / empty:.2f}")


def compare_desk(url, token):
    direct, desk = Wire(url, token), Wire(url, token, path="/mcp/desk")
    tool = "query_available_slots"
    pairs = [
        (
            timed(lambda n=n: direct.call(tool, **slot_query(n))),
            timed(lambda n=n: desk.call("call_read_tool", name=tool, arguments=slot_query(n))),
        )
        for n in range(CALLS)
    ]
    plain, through = (median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"slot query: direct {plain:.2f} ms, through desk {through:.2f} ms, ratio {through / plain:.2f}")


def first_reply(arguments, options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    with subprocess.Popen(arguments, env=environment(options), text=True, **pipes) as process:
        process.stdin.write(INITIALIZE)
        process.stdin.flush()
        assert "serverInfo" in process.stdout.readline()
        return time.perf_counter() - start, megabytes(process)


def main():
    options = make_school(SESSIONS)
    token = run_cli(options, "user", "add", "前台", "--role", "frontdesk").stdout.split()[-1]
    with in_subprocess(options, log=subprocess.DEVNULL) as desk:
        compare_calls(desk, token, "streamed", "application/json, text/event-stream")
        compare_calls(desk, token, "json", "application/json")
        compare_desk(desk.url, token)
        print(f"idle memory of serve: {megabytes(desk.process):.0f} MB")
    programs = ([sys.executable, "-c", BARE], command("mcp"))
    starts = [[first_reply(program, options) for program in programs] for _ in range(STARTS)]
    bare, ours = (median(seconds for seconds, _ in runs) for runs in zip(*starts, strict=True))
    print(f"first stdio reply: bare {bare:.2f} s, ours {ours:.2f} s, ratio {ours / bare:.2f}")
    print(f"idle memory of stdio: {starts[-1][1][1]:.0f} MB")


if __name__ == "__main__":
    main()
