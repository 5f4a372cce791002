import asyncio
import json
from collections import Counter
from datetime import date, timedelta

import httpx

from tests.schedule.schools import slot, student

CROWD, SEATS = 200, 5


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
    async with httpx.AsyncClient(base_url=url, limits=unlimited, timeout=120) as client:
        return await asyncio.gather(*(ask(client, number) for number in range(CROWD)))


def test_200_simultaneous_requests_get_exactly_5_seats(serve, tmp_path, database_url):
    day = date.today() + timedelta(days=30)  # noqa: DTZ011
    file = tmp_path / "school.json"
    school = {
        "courses": [student(f"学生{number}", f"{number:04}", "hall") for number in range(CROWD)],
        "slots": [
            slot("hall", f"{day - timedelta(days=1)} 10:00", capacity=CROWD),
            slot("small", f"{day} 10:00", capacity=SEATS),
        ],
    }
    file.write_text(json.dumps(school))
    server = serve(workers=2, database_url=database_url)
    server.cli("import", "school", file)

    replies = asyncio.run(burst(server.url, day))

    outcomes = Counter(reply["reason"] or reply["result"] for reply in replies)
    assert outcomes == {"PENDING_AUDIT": SEATS, "SLOT_NOT_FOUND_OR_FULL": CROWD - SEATS}
    stored = json.loads(server.cli("export", "school").stdout)
    assert [row["booked"] for row in stored["slots"]] == [CROWD, SEATS]
    assert Counter(row["status"] for row in stored["requests"]) == {
        "PENDING_AUDIT": SEATS,
        "FAILED": CROWD - SEATS,
    }
