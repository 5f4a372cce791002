"""A corpus of a few sentences, with its own manifest and tables, and a mirror that serves it on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

CROSSING = [
    "河水大至，舟人皆惧，莫敢先渡。有老父过而笑曰：“吾原为诸君操楫，何以惧为？”众人疑之，相顾不应。",
    "日暮风止，乃共登舟，老父立于船首，歌而鼓C765，须臾达于北岸。诸候闻之，遣使致金百斤。",
    "老父辞不受，曰：“高岸深谷，吾所素习也，何以金为？”遂去，终身不复见。",
]
SECOND_EDITION = """#+TITLE: 試
<pb:KR0_WYG_001-1a>¶
河水大至舟人皆懼莫敢先渡(師古曰渡/濟也)有老父過而笑曰吾願為諸君操楫何以懼為衆人疑之相顧不應¶
日莫風止乃共登舟老父立於船首歌而鼓枻須臾達於北岸諸侯聞之遣使致金百斤¶
老父辭不受曰髙岸深谷吾所素習也何以金為遂去終身不復見¶
"""
CORRECTIONS = """book\tchapter\tpara\twrong\tright\tsource\tevidence
\t\t\t原\t愿\t第二版本
\t\t\t[A-F][0-9A-F]{3}\t\t第二版本
hanshu\t渡河传\t2\t诸候闻之\t诸侯闻之\t第二版本\t諸侯聞之遣使
"""
PIECE = {"title": "老父操舟", "aliases": [], "textbook": "试用本", "book": "hanshu"}
PARTS = [("河水大至", "何以惧为"), ("日暮", "达于北岸")]
CHAPTERS = {
    ("shiji", "试将列传"): [
        "绛侯周勃者，沛人也。勃为人木彊敦厚。",
        "勃将兵至长安，与贼战於霸上，大破之。长安君不悦。",
        "曰：“缘木而求鱼，终日不可得也。”",
        "众皆称善 <b>而退</b>。",
        "太史公曰：勃可谓社稷之臣矣。",
    ],
    ("hanshu", "张公传"): ["张禹字子文，河内轵人也。性廉洁。父歆，为县令。", "宏字子高，少不好学。"],
    ("hanshu", "渡河传"): CROSSING,
    ("houhanshu", "张公列传"): ["张禹字伯达，赵国襄国人，太守况之孙也。"],
}
ANNALS = "高皇帝八年（壬寅，公元前一九九年）\n\n冬，烛之武对曰： 不可。 遂如长安。\n"
ANCHOR = {"book": "shiji", "chapter": "试将列传", "para": 2, "quote": "大破之"}
EVENT = {"title": "灞上破贼", "aliases": [], "year": -200, "place": "霸上", "persons": ["周勃"]}
QUALITY = {"slug": "lian", "name": "廉", "polarity": "positive", "category": "德性", "antonym_slug": None}
TABLES = {
    "events": [EVENT | {"sources": [ANCHOR]}],
    "persons": [],
    "pieces": [PIECE | {"parts": [{"chapter": "渡河传", "from": a, "through": b} for a, b in PARTS]}],
    "places": [
        {"ancient": name, "province": "陕西省", "city": "西安市", "county": None, "doubtful": False}
        for name in ("长安", "霸上")
    ],
    "qualities": [QUALITY | {"gloss": "Probity", "aliases": ["清廉"], "cues": ["廉洁"], "examples": []}],
}
FILES = {
    ("text:all", "书.json"): json.dumps({"articles": [{"content": texts} for texts in CHAPTERS.values()]}),
    ("text:zizhitongjian", "通鉴/汉纪四.txt"): ANNALS,
    ("witness:hanshu", "KR0_001.txt"): SECOND_EDITION,
    ("idioms", "idioms.txt"): '1,"社稷之臣","","","《史记·试将列传》：“可谓社稷之臣矣。”","",""\n',
    ("divisions", "pca.json"): json.dumps({"陕西省": {"西安市": ["雁塔区"]}}),
    ("translation:shiji", "bitext.txt"): "古文：绛侯周勃者，沛人也。\n现代文：绛侯周勃是沛县人。\n",
}


def write_small(root):
    """Returns the folder of tables and the folder of sources."""
    recipe, sources = root / "recipe", root / "sources"
    recipe.mkdir()
    manifest = ["layer\trepo\tcommit\tpath\tbytes\tsha256"]
    for (layer, path), text in FILES.items():
        file, data = sources / "our__books" / path, text.encode()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        manifest.append(
            f"{layer}\tour/books\tc0ffee\t{path}\t{len(data)}\t{hashlib.sha256(data).hexdigest()}"
        )
    chapters = ["book\tjuan\ttitle\tpath\tarticle_index\ttranslation_path"]
    chapters += [f"{book}\t1\t{title}\t书.json\t{n}\tbitext.txt" for n, (book, title) in enumerate(CHAPTERS)]
    chapters.append("zizhitongjian\t12\t汉纪四\t通鉴/汉纪四.txt\t\t")
    (recipe / "manifest.tsv").write_text("\n".join(manifest), encoding="utf-8")
    (recipe / "chapters.tsv").write_text("\n".join(chapters), encoding="utf-8")
    (recipe / "corrections.tsv").write_text(CORRECTIONS, encoding="utf-8")
    (recipe / "lives.tsv").write_text(
        "book\tchapter\tparagraphs\tname\taliases\topens_with", encoding="utf-8"
    )
    for name, rows in TABLES.items():
        (recipe / f"{name}.json").write_text(json.dumps({"rows": rows}), encoding="utf-8")
    return recipe, sources


@contextmanager
def mirror_of(sources):
    """`server.faults[path]` may be "altered", "cut" or "gone"; `server.asked` lists the paths fetched."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            _, owner, repo, _, path = unquote(self.path).split("/", 4)
            server.asked.append(path)
            data, fault = (sources / f"{owner}__{repo}" / path).read_bytes(), server.faults.get(path)
            self.send_response(404 if fault == "gone" else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write({"altered": data[::-1], "cut": data[:10]}.get(fault, data))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
