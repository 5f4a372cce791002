"""A second simulation of answer cards, which shares no drawing and no camera with the first.

Poppler prints the page. Each bubble gets its own style, in opaque grey. A pinhole camera looks at the sheet
bent round a cylinder, and then does what phones do: shake, vignette, a tone curve, sharpening.
"""

import io
import math
import random
import subprocess

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from tests.cards.simulation import Photo, rows_of

STYLES = {"oval": 35, "block": 15, "hatch": 12, "light": 12, "half": 8, "over": 10, "tick": 8}


def draw_mark(pen, bubble, style, scale, draw):
    x, y, w, h = (bubble[key] * scale for key in "xywh")
    x, y = x + draw.gauss(0, 0.04 * w), y + draw.gauss(0, 0.06 * h)
    grey = draw.randint(*{"light": (125, 165), "erased": (200, 232)}.get(style, (15, 95)))
    if style == "tick":
        points = [(x + 0.1 * w, y + 0.5 * h), (x + 0.4 * w, y + 0.9 * h), (x + w, y - 0.1 * h)]
        pen.line(points, grey, max(round(draw.uniform(0.3, 0.55) * scale), 2), "curve")
    elif style == "hatch":
        for at in np.arange(0, 1, draw.uniform(0.1, 0.2)):
            pen.line([(x + at * w, y + h), (x + (at + 0.2) * w, y)], grey, max(round(0.35 * scale), 2))
    elif style == "half":
        wide = draw.uniform(0.5, 0.7)
        pen.ellipse([x + (left := draw.choice([0, 1 - wide])) * w, y, x + (left + wide) * w, y + h], grey)
    else:
        more = draw.uniform(0.1, 0.3) if style == "over" else draw.uniform(-0.08, 0.03)
        box = [x - more * w, y - more * h, x + (1 + more) * w, y + (1 + more) * h]
        (pen.rectangle if style == "block" else pen.ellipse)(box, grey)


def filled(cards, index, draw, noise):
    dpi, page = draw.choice([110, 150, 200, 300]), str(index + 1)
    command = ["pdftoppm", "-gray", "-r", str(dpi), "-f", page, "-l", page, "-"]
    sheet = Image.open(io.BytesIO(subprocess.run(command, input=cards.pdf, capture_output=True).stdout))
    layer, truth, notes = Image.new("L", sheet.size, 255), {}, {}
    pen = ImageDraw.Draw(layer)
    for number, row in rows_of(cards.pages[index]).items():
        count = (draw.randint(1, len(row)) if row[0]["multiple"] else 1) * (draw.random() > 0.04)
        chosen, styles = draw.sample(row, count), draw.choices(list(STYLES), list(STYLES.values()), k=count)
        truth[number] = "".join(sorted(bubble["value"] for bubble in chosen))
        if 0 < count < len(row) and draw.random() < 0.05:
            chosen, styles = (
                [*chosen, next(b for b in draw.sample(row, len(row)) if b not in chosen)],
                [*styles, "erased"],
            )
        for bubble, style in zip(chosen, styles, strict=True):
            draw_mark(pen, bubble, style, dpi / 25.4, draw)
        notes[number] = " ".join(styles)
    tooth = (255 - np.asarray(layer, np.float32)) * noise.uniform(0.75, 1.15, sheet.size[::-1])
    layer = Image.fromarray((255 - tooth).clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.5))
    return ImageChops.darker(sheet, layer), truth, notes


def through_a_lens(sheet, draw):
    """Each pixel's ray meets the bent sheet, found by a few steps from the flat one."""
    size = draw.choice([(1200, 1600), (1512, 2016), (2016, 1512), (2250, 3000)])
    turn = cv2.Rodrigues(np.array([draw.uniform(-0.35, 0.35), draw.uniform(-0.35, 0.35), 0]))[0]
    spin = draw.choice([0, 1, 2, 3]) * math.pi / 2 + draw.gauss(0, 0.2)
    turn = turn @ cv2.Rodrigues(np.array([0, 0, spin]))[0]
    half = np.array(sheet.size) / max(sheet.size) / 2
    corners = np.array([(x * half[0], y * half[1], 0) for x in (-1, 1) for y in (-1, 1)]) @ turn.T + (
        0,
        0,
        1.3,
    )
    focus = draw.uniform(0.75, 0.95) / (abs(corners[:, :2] / corners[:, 2:]) / size * 2).max()
    xs, ys = np.meshgrid(*((np.arange(4, side, 8) - side / 2) / focus for side in size))
    rays, eye = np.dstack([xs, ys, np.ones_like(xs)]) @ turn, np.array([0, 0, -1.3]) @ turn
    bend, way, height = draw.uniform(-0.3, 0.3), draw.uniform(0, math.pi), 0
    for _ in range(5):
        points = eye + rays * ((height - eye[2]) / rays[..., 2])[..., None]
        height = bend * (points[..., 0] * math.cos(way) + points[..., 1] * math.sin(way)).clip(-0.6, 0.6) ** 2
    shrunk = sheet.resize([round(2 * side * focus / 1.1) for side in half], Image.Resampling.LANCZOS)
    where = cv2.resize(np.float32((points[..., :2] + half) * max(shrunk.size)), size)
    return cv2.remap(np.asarray(shrunk), where, None, cv2.INTER_LINEAR, borderValue=draw.randint(20, 230))


def simulate(cards, index, seed):
    draw, noise = random.Random(seed), np.random.default_rng(seed)
    sheet, truth, notes = filled(cards, index, draw, noise)
    kind = draw.choices(["photo", "scan", "copy"], [70, 15, 15])[0]
    if kind == "copy":
        middle, steep = draw.uniform(150, 185), draw.uniform(1.4, 2.5)
        sheet = sheet.filter(ImageFilter.GaussianBlur(0.7)).point(lambda v: int(150 + (v - middle) * steep))
        specks = noise.random(sheet.size[::-1]) < 0.001
        sheet = Image.fromarray(np.where(specks, 40, np.asarray(sheet)).astype(np.uint8))
    if kind != "photo" and draw.random() < 0.6:
        angle = draw.choice([0, 90, 180, 270]) + draw.gauss(0, 2)
        picture = sheet.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    else:
        light = (through_a_lens(sheet, draw) / np.float32(255)) ** 2.2 * 0.85 + 0.02
        height, width = light.shape
        shadow = Image.new("L", (width, height), 255)
        outline = [(draw.uniform(-0.5, 1.5) * width, draw.uniform(-0.5, 1.5) * height) for _ in range(3)]
        ImageDraw.Draw(shadow).polygon(outline, draw.randint(60, 255))
        light *= np.asarray(shadow.filter(ImageFilter.BoxBlur(draw.choice([1, 4, 25])))) / np.float32(255)
        light *= 1 - np.asarray(Image.radial_gradient("L").resize((width, height))) / np.float32(600)
        shake = cv2.line(np.zeros((9, 9), np.float32), (4, 4), (draw.randint(2, 6), draw.randint(2, 6)), 1)
        light = cv2.GaussianBlur(cv2.filter2D(light, -1, shake / shake.sum()), (0, 0), draw.uniform(0.5, 1.3))
        light += np.sqrt(light) * noise.standard_normal(light.shape, np.float32) * draw.uniform(0.005, 0.04)
        picture = Image.fromarray((light.clip(0, 1) ** (1 / draw.uniform(1.8, 2.4)) * 255).astype(np.uint8))
        picture = ImageOps.autocontrast(picture.filter(ImageFilter.UnsharpMask(2, draw.randint(0, 120))), 0.5)
    picture.save(file := io.BytesIO(), "JPEG", quality=draw.randint(50, 92))
    return Photo(file.getvalue(), truth, notes | {"page": f"{max(picture.size)} px, {kind}"})
