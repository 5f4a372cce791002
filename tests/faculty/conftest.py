import hashlib
import itertools

import pytest

from tests.support.stand_in import standing_in

HOME = """<!DOCTYPE html><!DOCTYPE html><title>欢迎</title><script src="/frms-fingerprint.js"></script>
<div class="amount"><label>更新时间</label>：2025-08-31</div>
<div class="amount"><label>总访问量</label>：{visit}</div>
<div class="personal_name"><span class="userBaseName">某某</span><small>博士</small>
<div class="zc"><span>教授</span><span>|</span><span>博士生导师</span></div></div>
<img src="/getQRcode.php?sign=s{visit}"><ul><li class="email"><label>邮箱</label> a_b@example.edu</li></ul>
<ul id="tab_nav">{tabs}</ul><footer><label>电话</label>0571-1</footer>
<script>var site_path = "/person"; var pageUid = '0012';
var apiColumn = "/api/column?sign=s{visit}&dt={visit}";</script>"""


class University:
    """Checks signatures and cookies. `faults` replaces the reply to a path or a column."""

    def __init__(self):
        self.columns = {"0": "<p>简介</p>", "7": "<p>招收博士生</p>", "8": "<p>&nbsp;</p>"}
        self.faults, self.visits = {}, itertools.count(1)

    def __call__(self, request):
        if fault := self.faults.get(request.query.get("column_id", request.path)):
            return fault() if callable(fault) else fault
        if "/api/" in request.path and request.headers["X-Requested-With"] != "XMLHttpRequest":
            return "Access denied"
        if request.path.startswith("/server/"):
            return self.search(request)
        if request.path == "/person/api/column":
            if (
                request.headers["Cookie"] != f"session={request.query['sign']}"
                or request.query["pageUid"] != "0012"
            ):
                return "Access denied"
            return {
                "data": {
                    "content": self.columns[request.query["column_id"]].replace("SIGN", request.query["sign"])
                }
            }
        if request.path != "/0012":
            return 404, "not found"
        visit, tabs = next(self.visits), "".join(f'<li col="{key}">栏目{key}</li>' for key in self.columns)
        return 200, HOME.format(visit=visit, tabs=tabs), {"Set-Cookie": f"session=s{visit}; Path=/"}

    def search(self, request):
        salt, pairs = "1f11192bd9d14a09b29fc59d556e24e3", "".join(map("".join, sorted(request.query.items())))
        signed = f"{salt}{request.path[7:]}{pairs}{request.headers['timestamp']} {salt}"
        if (
            request.headers["sign"] != hashlib.md5(signed.encode()).hexdigest()
            or not request.headers["appKey"]
        ):
            return 400, "bad signature"
        namesakes = [
            {"cn_name": "某某", "mapping_name": alias, "work_title_name": None} for alias in ("0012", "Mm")
        ]
        return {"code": 200, "data": {"content": namesakes, "totalElements": 3, "totalPages": 2}}


@pytest.fixture
def university():
    return University()


@pytest.fixture
def site(university):
    with standing_in(university) as site:
        yield site


@pytest.fixture
def desk(make_desk, site):
    return make_desk(zju_base_url=site.url, zju_request_interval=0)
