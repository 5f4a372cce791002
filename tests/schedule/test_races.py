import asyncio
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx

from tests.schedule.schools import exported, slot, student
from tests.support.desk import environment, free_port, wait_until

CROWD, SEATS = 200, 5


@contextmanager
def two_workers(desk, log):
    """Serves the desk's database, and waits for both workers: one alone would hide a race between them."""
    port = free_port()
    options = f"app:app --port {port} --workers 2 --timeout-worker-healthcheck 120 --no-access-log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "uvicorn", *options.split()]
        process = subprocess.Popen(command, env=environment(desk.options), stderr=output)
    try:
        wait_until(lambda: log.read_text().count("startup complete") == 2)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait(60)


async def burst(url, day):
    async def ask(client, number):
        arguments = {"student_name": f"学生{number}", "phone_last4": f"{number:04}", "target_date": str(day)}
        if number % 2:
            return (
                (await client.post("/api/submit-schedule-change", json=arguments)).raise_for_status().json()
            )
        params = {"name": "submit_schedule_change", "arguments": arguments}
        call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        result = (await client.post("/mcp", json=call)).raise_for_status().json()["result"]
        assert not result.get("isError"), result
        return result["structuredContent"]

    unlimited = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(base_url=url, limits=unlimited, timeout=120, trust_env=False) as client:
        return await asyncio.gather(*(ask(client, number) for number in range(CROWD)))


def test_200_simultaneous_requests_get_exactly_5_seats(open_school, tmp_path, database_url):
    day = datetime.now(UTC).date() + timedelta(days=30)
    school = {
        "courses": [student(f"学生{number}", f"{number:04}", "hall") for number in range(CROWD)],
        "slots": [
            slot("hall", f"{day - timedelta(days=1)} 10:00", capacity=CROWD),
            slot("small", f"{day} 10:00", capacity=SEATS),
        ],
    }
    desk = open_school(school, database_url=database_url)
    desk.clock.set(datetime.now(UTC))

    with two_workers(desk, tmp_path / "server.log") as url:
        replies = asyncio.run(burst(url, day))

    outcomes = Counter(reply["reason"] or reply["result"] for reply in replies)
    assert outcomes == {"PENDING_AUDIT": SEATS, "SLOT_NOT_FOUND_OR_FULL": CROWD - SEATS}
    stored = exported(desk)
    assert [row["booked"] for row in stored["slots"]] == [CROWD, SEATS]
    assert Counter(row["status"] for row in stored["requests"]) == {
        "PENDING_AUDIT": SEATS,
        "FAILED": CROWD - SEATS,
    }
