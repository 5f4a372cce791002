// The look of every PDF. `sizes` is defined before this file by document.py.
#let latin = (name: "New Computer Modern", covers: regex("[\u{20}-\u{b6}\u{b8}-\u{d6}\u{d8}-\u{f6}\u{f8}-\u{3ff}]"))
#let serif = (latin, "Noto Serif SC", "New Computer Modern Math")
#let sans = ("Noto Sans SC", "New Computer Modern Math")

#set page(width: sizes.width, height: sizes.height, margin: sizes.margin)
#set text(font: serif, size: sizes.text, lang: "zh", top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.55em, spacing: 0.6em)
#set block(spacing: 0.6em)
#set underline(offset: 0.25em, evade: false, stroke: 0.5pt)
#set table(stroke: 0.5pt, inset: (x: 0.6em, y: 0.45em), align: center + horizon)
#set sub(typographic: false, size: 0.7em)
#set super(typographic: false, size: 0.7em)
#set math.mat(row-gap: 0.35em, column-gap: 0.8em)
#show math.equation: set text(font: ("New Computer Modern Math", "Noto Serif SC"), top-edge: "bounds", bottom-edge: "bounds")
// The Chinese fonts have no bold or italic, so emphasis changes the face.
#show strong: set text(font: (latin, ..sans))
#show heading: set text(font: sans, weight: "regular", size: sizes.text)
#show heading.where(level: 1): set text(size: 1.1em)
#show heading: set block(above: 1.2em, below: 0.8em)
#show "（　　）": box
#show raw: set text(font: ("DejaVu Sans Mono", "Noto Sans SC"))

#let english(body) = text(font: ("New Computer Modern", ..serif), lang: "en", body)
#let blank = box(width: 4.5em, height: 0.8em, baseline: 0.2em, stroke: (bottom: 0.5pt))
#let dotted(letter) = box(letter + place(bottom + center, dy: 0.28em, circle(radius: 0.08em, fill: black)))
#let picture(file, width, height, drop) = box(baseline: drop, image(file, width: width, height: height))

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

#let masthead(title, subtitle, name-line) = block(width: 100%, below: 1.4em, {
  set align(center)
  block(below: 1.1em, text(font: sans, size: 1.55em, title))
  if subtitle != "" { block(below: 1.2em, subtitle) }
  if name-line != "" { block(name-line) }
})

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

// A question moves to the next page whole, unless that would leave much of a page empty.
#let question(body, notes, space) = context {
  let whole = block(width: 100%, inset: (left: sizes.hang), body)
  let height = measure(whole, width: sizes.width - 2 * sizes.margin).height
  let short = height + space < 0.4 * sizes.height
  block(above: 1em, breakable: not short, whole + v(space))
  if notes != none { block(inset: (left: sizes.hang), notes) }
}
#let numbered(number) = h(-sizes.hang) + context box(width: calc.max(sizes.hang, measure(number).width + 3pt), number)
