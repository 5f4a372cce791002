// The look of every PDF. `sizes` and `look` are defined before this file by document.py.
#let latin = (name: "New Computer Modern", covers: regex("[\u{20}-\u{b6}\u{b8}-\u{d6}\u{d8}-\u{f6}\u{f8}-\u{3ff}]"))
#let serif = (latin, "Noto Serif SC", "New Computer Modern Math")
#let sans = ("Noto Sans SC", "New Computer Modern Math")

// The share of the usual room between lines and blocks.
#let air = if look.compact { 0.7 } else { 1 }

#set page(
  width: sizes.width,
  height: sizes.height,
  margin: (inside: sizes.binding, rest: sizes.margin),
  binding: left,
  columns: look.columns,
)
#set columns(gutter: sizes.gutter)
#set text(font: serif, size: sizes.text, lang: "zh", top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.55em * air, spacing: 0.6em * air)
#set block(spacing: 0.6em * air)
#set underline(offset: 0.25em, evade: false, stroke: 0.5pt)
#set table(stroke: 0.5pt, inset: (x: 0.6em, y: 0.45em), align: center + horizon)
#set sub(typographic: false, size: 0.7em)
#set super(typographic: false, size: 0.7em)
#set math.mat(row-gap: 0.35em, column-gap: 0.8em)
#show math.equation: set text(font: ("New Computer Modern Math", "Noto Serif SC"), top-edge: "bounds", bottom-edge: "bounds")
// The Chinese fonts have no bold or italic, so emphasis changes the face.
#show strong: set text(font: (latin, ..sans))
#show heading: set text(font: sans, weight: "regular", size: sizes.text)
#show heading.where(level: 1): set text(size: if look.compact { 1em } else { 1.1em })
#show heading: set block(above: 1.2em * air, below: 0.8em * air)
#show "（　　）": box
#show raw: set text(font: ("DejaVu Sans Mono", "Noto Sans SC"))

#let english(body) = text(font: ("New Computer Modern", ..serif), lang: "en", body)
#let blank = box(width: 4.5em, height: 0.8em, baseline: 0.2em, stroke: (bottom: 0.5pt))
#let dotted(letter) = box({
  set par(first-line-indent: 0pt) // the box holds a paragraph of its own
  letter + place(bottom + center, dy: 0.28em, circle(radius: 0.08em, fill: black))
})
#let picture(file, width, height, drop) = box(baseline: drop, image(file, width: width, height: height, fit: "stretch"))

#let fenced(open, body, close) = math.lr({
  if open != "" { math.class("opening", symbol(open)) }
  body
  if close != "" { math.class("closing", symbol(close)) }
})
#let stacked(top, bottom) = math.vec(delim: none, top, bottom)
#let unseen(body) = hide(body)
#let boxed(body) = box(stroke: 0.5pt, inset: (x: 0.2em), outset: (y: 0.25em), $body$)
#let circled(body) = box(stroke: 0.4pt, radius: 1em, inset: (x: 0.25em), outset: (y: 0.2em), $script(body)$)
// An arrow or a reaction's long equals sign, as wide as what is written over and under it.
#let labelled(sign, below, above) = math.class("relation", context {
  let width = calc.max(..(below, above).map(it => measure($script(it)$).width), 1em.to-absolute()) + 0.6em.to-absolute()
  let base = if sign == "=" {
    box(width: width, height: 0.2em, baseline: -0.15em, stroke: (y: 0.45pt))
  } else {
    math.stretch(symbol(sign), size: width)
  }
  math.attach(math.limits(base), t: above, b: below)
})

#let masthead(school, title, subtitle, names) = block(width: 100%, below: 1.4em * air, {
  set align(center)
  if school != "" { block(below: 0.9em, text(size: 1.15em, school)) }
  block(below: 1.1em * air, text(font: sans, size: if look.compact { 1.25em } else { 1.55em }, title))
  if subtitle != "" { block(below: 1.2em * air, subtitle) }
  if names != "" { block(names) }
})

#let score-table(count, width, ..cells) = align(center, table(
  columns: (width,) * count, rows: sizes.score-row, inset: 0pt, ..cells,
))

#let notices(..lines) = block(above: 1.1em, {
  block(text(font: sans)[注意事项：])
  set text(size: 0.86em)
  enum(..lines)
})

// On a back the line is at the right, behind that of the front, and has no names.
#let seal(names, words) = context {
  let is-front = calc.odd(here().page())
  let length = sizes.height - 2 * sizes.margin
  let at(distance, body) = place(
    center + horizon,
    dx: (distance - sizes.width / 2) * if is-front { 1 } else { -1 },
    rotate(-90deg, reflow: true, box(width: length, align(center, body))),
  )
  at(sizes.seal, line(length: length, stroke: (thickness: 0.6pt, dash: "dashed")))
  at(sizes.seal - 9pt, text(size: 0.85em, words.clusters().join("　　　")))
  if is-front { at(sizes.seal - 30pt, names) }
}

#let footer(last, code) = context align(center, text(size: 0.85em)[
  第 #counter(page).display() 页　共 #counter(page).at(last).first() 页#if code != "" [　　印次 #code]
])

#let note(body) = block(width: 100%, fill: luma(244), inset: 0.6em, radius: 2pt, body)

// All in one row, two a row or one a row: the first that no option overflows.
#let options(room, ..items) = context {
  let pairs = items.pos()
  let widest = calc.max(..pairs.map(((_, body)) => measure(body).width)) + 2.2em.to-absolute()
  let columns = (calc.min(calc.max(pairs.len(), 2), 5), 2).find(count => widest * count <= room)
  let option((label, body)) = par(hanging-indent: 1.4em, box(width: 1.4em, label) + body)
  let rows = if columns == none { pairs.map(option) } else {
    // One line a row, so that options share a baseline however tall their fractions are.
    pairs.chunks(columns).map(row => par(row.map(((label, body)) => {
      let cell = box(width: 1.4em, label) + body
      cell + h(room / columns - measure(cell).width - 0.1pt)
    }).join()))
  }
  block(breakable: columns == none, rows.join())
}

// Figures side by side, at the right of `body` if there is one.
#let pictured(body, plates) = {
  let cells = plates.map(((_, picture, caption)) => {
    block(picture)
    if caption != "" { block(text(size: 0.9em, caption)) }
  })
  let widths = plates.map(plate => plate.first())
  let row = grid(columns: widths, column-gutter: sizes.gap, align: center + bottom, ..cells)
  block(breakable: false, if body == none { row } else {
    grid(columns: (1fr, auto), column-gutter: sizes.gap, body, row)
  })
}

#let ruled(count) = for _ in range(count) {
  block(spacing: 0pt, inset: (left: sizes.hang), block(width: 100%, height: sizes.ruled-line, stroke: (bottom: 0.4pt)))
}

// A composition's squares, with a mark where it has the length that is asked for.
// The rows beyond `least` only fill the column, so that they never take a page of their own.
#let squares(least, most, characters) = {
  let side = (sizes.column - sizes.hang) / look.squares
  let asked = calc.ceil(characters / look.squares)
  let gap = 6pt
  let row(number) = block(above: gap, below: gap, breakable: false, inset: (left: sizes.hang), {
    if number == least { place(top)[#metadata(none)<last-needed>] }
    grid(columns: (side,) * look.squares, rows: side, stroke: 0.4pt)
    if number == asked { place(bottom + right, dy: 5.6pt, text(size: 5pt)[#(asked * look.squares) 字]) }
  })
  range(1, least + 1).map(row).join()
  context {
    let marks = query(selector(<last-needed>).before(here()))
    let left = if marks == () { 0pt } else { sizes.height - sizes.margin - marks.last().location().position().y - side }
    range(least + 1, calc.min(most, least + calc.floor(left / (side + gap))) + 1).map(row).join()
  }
}

// A question moves to the next page whole, unless that would leave much of a page empty.
// One with a figure may leave more, since a figure overleaf is hard to work from.
#let question(body, notes, space, has-figure, estimate) = context {
  let indented = block.with(width: 100%, inset: (left: sizes.hang), body)
  let height = if estimate == auto { measure(indented(), width: sizes.column).height } else { estimate }
  let whole = indented(breakable: not has-figure or height > 0.6 * air * sizes.height)
  let short = height + space < 0.45 * sizes.height
  // After a longer one, the end of a page may cut the room to answer short, but only by a part.
  let room = if short or space == 0pt { v(space) } else {
    block(above: 0pt, breakable: false, box(width: 100%, height: 0.6 * space)) + v(0.4 * space)
  }
  block(above: 1em * air, breakable: not short, whole + room)
  if notes != none { block(inset: (left: sizes.hang), notes) }
}
#let numbered(number) = h(-sizes.hang) + context box(width: calc.max(sizes.hang, measure(number).width + 3pt), number)
