"""Fills printed cards as pencils and pens do, and photographs them badly. It knows only the PDF and its JSON.

A `hostile` run adds marks and damage that nobody could be sure of: those may be flagged, but never misread.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import cv2
import numpy as np
import pypdfium2

SCALE = 8  # pixels a millimetre
GRAPHITE, BLUE, RED = (1, 1, 1), (0.45, 0.9, 1), (1, 0.95, 0.25)  # what each takes from blue, green and red
STYLES = {"full": 0.55, "light": 0.12, "partial": 0.1, "overshoot": 0.11, "tick": 0.08, "slash": 0.02}
STYLES["cross"] = 0.02
TROUBLES = ("circle", "dot", "rubbed alone", "crossed out", "double", "stray line", "dot beside")
DAMAGE = ("glare", "fold", "finger", "cropped", "tiny", "mirrored", "pen shadow", "crease")


@dataclass
class Photo:
    data: bytes
    # By printed number. None where the only right reading is a doubt.
    truth: dict
    notes: dict = field(default_factory=dict)


def rows_of(page, key="question"):
    rows = defaultdict(list)
    for bubble in page["bubbles"]:
        if bubble.get(key) is not None:
            rows[bubble[key]].append(bubble)
    return rows


class Paper:
    """One page of the PDF, to be written on."""

    def __init__(self, pdf, index, page, draw):
        with pypdfium2.PdfDocument(pdf) as document:
            drawn = document[index].render(scale=SCALE * 25.4 / 72, grayscale=True).to_numpy()
        self.light = np.repeat(drawn.reshape(*drawn.shape[:2], 1), 3, 2).astype(np.float32) / 255
        self.page, self.draw = page, draw

    def stroke(self, points, width, tone, colour=GRAPHITE, soft=0.06):
        points = np.array(points) * SCALE
        left, top = np.maximum(points.min(0) - 4 * SCALE, 0).astype(int)
        right, bottom = (points.max(0) + 4 * SCALE).astype(int)
        part = self.light[top:bottom, left:right]
        mask = np.zeros(part.shape[:2], np.uint8)
        line = ((points - (left, top)) * 16).astype(np.int32)
        cv2.polylines(mask, [line], False, 255, max(round(width * SCALE) - 1, 1), cv2.LINE_AA, 4)
        grain = 1 + 0.25 * cv2.GaussianBlur(self.draw.normal(size=mask.shape), (0, 0), 0.7)
        ink = cv2.GaussianBlur(mask / 255, (0, 0), soft * SCALE) * np.clip(tone * grain, 0, 0.97)
        part *= 1 - ink[..., None] * colour

    def mark(self, bubble, style="full", tone=0.8, colour=GRAPHITE):
        u, (x, y, w, h) = self.draw.uniform, (bubble[key] for key in "xywh")
        x, y = x + u(-0.3, 0.3), y + u(-0.25, 0.25)
        if style in ("full", "light", "partial", "overshoot", "rubbed"):
            if style == "partial":
                share = u(0.45, 0.75)
                x, w, h = (x + (1 - share) * w * u(), w * share, h) if u() < 0.6 else (x, w, h * share)
            grow = u(0.3, 0.9) if style == "overshoot" else u(-0.5, -0.1)
            steps = np.arange(x - grow, x + w + grow, u(0.2, 0.4))
            points = [(at, y + (h + grow if n % 2 else -grow) + u(-0.15, 0.15)) for n, at in enumerate(steps)]
            tone = {"light": min(tone, u(0.36, 0.5)), "rubbed": tone * u(0.08, 0.26)}.get(style, tone)
            self.stroke(points, 0.6, tone, colour, 0.3 if style == "rubbed" else 0.06)
            return
        turns = np.linspace(0, 6.6, 30)
        shapes = {
            "tick": [[(0.2, 0.45), (0.42, 0.95), (u(0.85, 1.2), u(-0.5, 0))]],
            "slash": [[(u(0, 0.2), 1.15), (u(0.8, 1), -0.2)]],
            "cross": [[(0.1, 0), (0.9, 1)], [(0.1, 1), (0.9, 0)]],
            "strike": [[(-0.3, -0.5), (1.3, 1.5)], [(-0.3, 1.5), (1.3, -0.5)]],
            "circle": [np.c_[np.cos(turns) * u(0.55, 0.75), np.sin(turns) * u(0.65, 1)] + 0.5],
            "dot": [[(0.5, 0.5), (0.52, 0.52)]],
            "line": [[(-1.5, u(-1, 0)), (2.5, u(1, 2))]],
        }
        for shape in shapes[style]:
            self.stroke(np.array(shape) * (w, h) + (x, y), u(0.4, 0.7), max(tone, 0.6), colour)

    def scrawl(self):
        for box in self.page["written"]:
            for y in np.arange(box["y"] + 15, box["y"] + min(box["h"] - 2, 45), 9):
                xs = np.arange(box["x"] + 6, box["x"] + self.draw.uniform(30, box["w"] - 8), 0.8)
                self.stroke(self.draw.normal(0, 1.2, (len(xs), 2)) + np.c_[xs, 0 * xs + y], 0.35, 0.85, BLUE)

    def fill(self, answers=None, *, number=None, scores=None):
        """Neatly. `scores` are the boxes that the teacher strikes, by question."""
        digits = dict(enumerate(number or "", 1))
        for key, given in (("question", answers), ("position", digits), ("score_of", scores)):
            for name, row in rows_of(self.page, key).items():
                for bubble in row:
                    if bubble["value"] in list((given or {}).get(name, "")):
                        self.mark(bubble, *(("slash", 0.9, RED) if key == "score_of" else ()))
        return self

    def bubble(self, question, value):
        return next(each for each in rows_of(self.page)[question] if each["value"] == value)

    def scanned(self, ending=".jpg"):
        return cv2.imencode(ending, (self.light * 255).astype(np.uint8))[1].tobytes()


def answer(paper, hostile):
    draw, truth, notes = paper.draw, {}, {}
    kind = draw.choice(["pencil", "light pencil", "black", "blue"], p=[0.6, 0.12, 0.16, 0.12])
    tone = {"pencil": draw.uniform(0.6, 0.85), "light pencil": draw.uniform(0.36, 0.48)}.get(kind, 0.92)
    colour, in_pencil = BLUE if kind == "blue" else GRAPHITE, "pencil" in kind
    for number, row in rows_of(paper.page).items():
        order = [row[at] for at in draw.permutation(len(row))]
        several = row[0]["multiple"]
        count = 0 if draw.random() < 0.03 else draw.integers(1, len(row) + 1) if several else 1
        style = draw.choice(list(STYLES), p=list(STYLES.values()))
        trouble = draw.choice(TROUBLES) if hostile and draw.random() < 0.25 else ""
        count = 0 if trouble in TROUBLES[:4] else min(count, len(row) - 1) if trouble else count
        chosen, others = order[:count], order[count:]
        for bubble in chosen:
            paper.mark(bubble, style, tone * draw.uniform(0.9, 1.05), colour)
        truth[number], notes[number] = (
            "".join(sorted(b["value"] for b in chosen)),
            f"{kind} {style} {trouble}",
        )
        if (chosen and others and in_pencil and draw.random() < 0.06) or trouble == "rubbed alone":
            paper.mark(others[0], "rubbed", min(tone, 0.85))
            notes[number] += " rubbed"
        if trouble in ("crossed out", "double"):
            paper.mark(others[0], "full", tone, colour)
        extra = {"circle": "circle", "dot": "dot", "dot beside": "dot", "crossed out": "strike"}
        if shape := (extra | {"stray line": "line"}).get(trouble):
            paper.mark(others[0], shape, tone, colour)
        if trouble == "double":
            both = "".join(sorted(truth[number] + others[0]["value"]))
            truth[number] = both if several or not chosen else None
        elif trouble == "circle":
            truth[number] = others[0]["value"]
    paper.scrawl()
    return truth, notes


def photocopied(light, draw):
    grey = cv2.GaussianBlur(light.mean(2), (0, 0), draw.uniform(0.5, 1))
    grey += draw.standard_normal(grey.shape, np.float32) * 0.05
    copy = np.where(grey < draw.uniform(0.62, 0.75), 0.08, 1).astype(np.float32)
    for x, y in draw.random((1500, 2)) * copy.shape[::-1]:
        cv2.circle(copy, (int(x), int(y)), int(draw.integers(0, 2)), 0.1, -1)
    size = draw.uniform(0.88, 1)
    shrink = cv2.getRotationMatrix2D((copy.shape[1] / 2, copy.shape[0] / 2), draw.uniform(-1, 1), size)
    return np.repeat(cv2.warpAffine(copy, shrink, copy.shape[::-1], borderValue=1)[..., None], 3, 2)


def damaged(light, damage, draw):
    (height, width), u = light.shape[:2], draw.uniform
    spot = (int(u(0.1, 0.9) * width), int(u(0.1, 0.7) * height))
    if damage == "finger":
        cv2.ellipse(light, spot, (28 * SCALE, 9 * SCALE), u(0, 180), 0, 360, (0.45, 0.55, 0.75), -1)
    elif damage == "fold":
        lost = int(u(2, 11) * SCALE)
        light[spot[1] : -lost] = light[spot[1] + lost :].copy()
        light[spot[1] - 2 : spot[1] + 2] *= 0.6
    elif damage in ("pen shadow", "crease"):
        band, lean = np.zeros((height, width), np.float32), u(-0.5, 0.5) * height * (u() < 0.6)
        wide = u(3, 9) if damage == "pen shadow" else u(0.3, 1)
        cv2.line(band, (0, int(spot[1] - lean)), (width, int(spot[1] + lean)), 1, int(wide * SCALE))
        light *= 1 - u(0.2, 0.5) * cv2.GaussianBlur(band, (0, 0), 3)[..., None]
    elif damage == "glare":
        ys, xs = np.ogrid[:height, :width]
        shine = np.exp(-((xs - spot[0]) ** 2 + (ys - spot[1]) ** 2) / (u(15, 40) * SCALE) ** 2)
        light = np.minimum(light + u(0.5, 1.3) * shine[..., None], 1).astype(np.float32)
    return light[:, ::-1] if damage == "mirrored" else light


def photographed(light, draw, damage=""):
    """As a JPEG, with words for what was done to it."""
    u, is_copy = draw.uniform, draw.random() < 0.12
    light = damaged(photocopied(light, draw) if is_copy else light.copy(), damage, draw)
    length = (1000 if damage == "tiny" else u(1200, 2400)) * (max(light.shape) / 297 / SCALE) ** 0.5
    size = length / max(light.shape)
    light = cv2.resize(light, None, fx=size, fy=size, interpolation=cv2.INTER_AREA)
    (height, width), turn = light.shape[:2], u(0, 2 * np.pi)
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    turned = (corners + u(-0.07, 0.07, (4, 2)) * (width, height)) @ np.array(
        [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    )
    margins = u(0.03, 0.12, 4) * length
    if damage == "cropped":
        margins[draw.integers(4)] = -u(0.08, 0.25) * length
    turned += margins[:2] - turned.min(0)
    frame = (turned.max(0) + margins[2:]).astype(int)
    back = cv2.getPerspectiveTransform(np.float32(turned), corners)
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in frame)))
    xs, ys = cv2.split(cv2.perspectiveTransform(grid, back))
    curl = np.float32(u(-1, 1, 2) * 0.014 * length)
    bent_x = xs + curl[0] * np.sin(ys * (np.pi * u(0.7, 1.6) / height)) + curl[1] * (xs / width) ** 4
    bent_y = ys + curl[1] * np.sin(xs * (np.pi * u(0.7, 1.6) / width))
    desk = cv2.resize(np.float32(u(0, 1, (12, 12, 3)) * u(0.1, 0.9)), frame, interpolation=cv2.INTER_NEAREST)
    picture = cv2.remap(light, bent_x, bent_y, cv2.INTER_LINEAR, desk, cv2.BORDER_TRANSPARENT)
    across = (grid - np.float32(frame * u(0.3, 0.7, 2))) @ np.float32([np.cos(way := u(0, 6.3)), np.sin(way)])
    shade = 1 - u(0, 0.55) * (u() < 0.6) * np.clip(across / u(2, 60), 0, 1)
    shade *= u(0.7, 1) * (1 - u(0, 0.3) * grid[..., 0] / int(frame[0]))
    veil, blur = u(0.02, 0.15), u(0.4, 1.0 if damage == "tiny" else 1.7)
    picture = cv2.GaussianBlur((veil + (1 - veil) * picture) * (255 * shade[..., None]), (0, 0), blur)
    picture += draw.standard_normal((*shade.shape, 1), np.float32) * (noise := u(1, 8))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(u(45, 92))]
    data = cv2.imencode(".jpg", np.clip(picture, 0, 255).astype(np.uint8), quality)[1].tobytes()
    return data, f"{length:.0f} px, blur {blur:.1f}, noise {noise:.0f}{', copy' * is_copy} {damage}"


def simulate(cards, index, seed, *, hostile=False):
    draw = np.random.default_rng(seed)
    paper = Paper(cards.pdf, index, cards.pages[index], draw)
    truth, notes = answer(paper, hostile)
    data, notes["page"] = photographed(paper.light, draw, DAMAGE[seed % len(DAMAGE)] if hostile else "")
    return Photo(data, truth, notes)


def tally(desk, cards, seeds, make=simulate, **options):
    """Has the first page of each pupil's card read, one pupil a seed, and counts the outcomes."""
    firsts = [at for at, page in enumerate(cards.pages) if page["page"] == 1]
    truths, files, counts = {}, [], Counter()
    for index, seed in zip(firsts, seeds, strict=False):
        photo = make(cards, index, seed, **options)
        truths[cards.pages[index]["student_id"]] = photo.truth
        files.append(desk.upload(f"{seed}.jpg", photo.data))
    result = desk.call("read_answer_cards", files=files, name=f"{make.__module__} {options}")
    read = {card["student_id"]: card for card in result["cards"]}
    for student_id, truth in truths.items():
        card = read.get(student_id)
        for number, letters in truth.items():
            if card is None or number in card["doubtful"]:
                counts["flagged" if card else "unread"] += 1
            else:
                counts["right" if card["answers"][str(number)] == letters else "wrong"] += 1
    return counts + Counter(answers=counts.total())
