// The design of every PDF and picture. All text arrives as data, so none of it is read as markup.
#let data = json(bytes(sys.inputs.data))
#let colour(role) = rgb("#" + data.colours.at(role))
#let (band, ink, muted, accent) = ("band", "ink", "muted", "accent").map(colour)
#let dotted = (paint: muted, thickness: 0.6pt, dash: "dotted")
#let built-in = "Libertinus Serif"
#let text-width = 180mm

#set text(font: (data.font, "Carlito", built-in), size: 10.5pt, fill: ink, number-width: "tabular")
#set par(spacing: 0.75em, leading: 0.55em)
#set block(spacing: 0.8em)
#set super(typographic: false, size: 0.75em)
// A long word may break at any letter. Looking for one takes time, so the pattern comes only if there is one.
#show: body => if sys.inputs.long == "" { body } else {
  show regex(sys.inputs.long): word => word.text.clusters().map(box).join()
  body
}
#show heading: set text(12.5pt, fill: accent)
#show heading: set block(above: 1.5em, below: 0.65em)

// A class has hundreds of pages. So tables are given their sizes, which lays them out three times as fast, and
// loops stand in for functions, because Typst keeps a record of every call.
#let paragraph(item) = {
  let words = for (text, style) in item.runs {
    if style == "plain" { text } else { (bold: strong, italic: emph, raised: super).at(style)(text) }
  }
  if item.style == "note" { text(9pt, fill: muted, words) }
  else if item.style == "worked" { block(stroke: (left: 2pt + colour("rule")), inset: (left: 7pt, y: 2pt), text(9.5pt, words)) }
  else if item.style == "answer" { block(fill: band, inset: 9pt, width: text-width, breakable: false, strong(words)) }
  else { words }
}

#let fitting(..texts) = measure(text(9pt, weight: "bold", texts.pos().join("\n"))).width + 1pt

// If it is too wide, the columns close up and the headings wrap, as little as will do. Then the columns of words wrap.
#let listing(item, room) = context {
  let columns = item.header.zip(item.widest)
  let full = for texts in columns { (fitting(..texts),) }
  let wraps = full.sum() + 12pt * full.len() > room
  let pad = if wraps { 2.5pt } else { 6pt }
  let least = for (head, widest) in columns { (calc.max(fitting(widest), calc.min(fitting(..head.split()), room / 4)),) }
  let spare = room - 2 * pad * full.len() - least.sum()
  let share = calc.clamp(spare / calc.max(full.sum() - least.sum(), 1pt), 0, 1)
  let widths = for (x, (low, high)) in least.zip(full).enumerate() {
    (if spare < 0pt and x in item.word_columns and low > 40pt { auto } else { low + share * (high - low) + 2 * pad },)
  }
  block(breakable: item.rows.len() > 26 or wraps, text(9pt, table(
    columns: widths,
    stroke: (bottom: 0.3pt + band, rest: none),
    inset: (x: pad, y: 3pt),
    align: for x in range(widths.len()) { (if x in item.word_columns { left } else { right },) },
    table.header(..for head in item.header { (text(weight: "bold", head),) }, table.hline(stroke: 0.6pt + ink)),
    ..item.rows.flatten(),
  )))
}

#let blank = box(width: 2.2em, stroke: (bottom: dotted), outset: (bottom: 1pt), hide("0"))
#let cells(rows) = for (figure, roles) in rows.join() {
  if roles == () { (figure,) } else {
    let body = if "blank" in roles { blank } else { figure }
    if "axis" in roles or "claimed" in roles { body = text(weight: "bold", body) }
    if "outside" in roles { body = text(style: "italic", body) }
    if "worked" in roles { body = underline(offset: 1.5pt, body) }
    let fill = if "axis" in roles or "sum" in roles { band } else if "diagonal" in roles { colour("diagonal_fill") }
    (table.cell(fill: fill, stroke: if "diagonal" in roles { 0.9pt + ink } else { (:) }, body),)
  }
}

// The largest type that fits, and never under 7 pt. Each try is a size, a font and the least gap between columns.
#let tries = ((9.5pt, (:), 8pt), (8.5pt, (:), 5pt), (7.5pt, (:), 3.6pt), (7pt, (:), 2.4pt), (7pt, (font: built-in), -1in))
#let matrix(item, room) = context {
  let (rows, columns) = (item.rows.len(), item.breadths.len())
  let indent = if item.down == "" { 0pt } else { 11pt }
  let (size, font, digit, gap) = for (size, font, least) in tries {
    let digit = measure(text(size, ..font, "0")).width
    let gap = (room - indent - digit * item.breadths.sum()) / columns
    if gap >= least { (size, font, digit, calc.min(gap, 32pt)); break }
  }
  let widths = for breadth in item.breadths { (breadth * digit + gap,) }
  let above = if rows < 3 { 3pt } else if rows < 8 and room == text-width { 7pt } else if rows > 20 { 2.5pt } else { 4pt }
  let height = 0.65 * size + 2 * above
  if item.caption != "" { block(sticky: true, below: 0.5em, text(9pt, item.caption)) }
  block(breakable: false, inset: (left: indent), {
    if item.down != "" {
      set text(9pt, weight: "bold", fill: accent)
      block(width: widths.sum(), below: 4pt, align(center, item.across))
      place(dx: -indent, dy: 4pt, rotate(-90deg, reflow: true, block(width: rows * height, align(center, item.down))))
    }
    set text(size, ..font)
    let inset = (left: 0pt, right: gap / 2, top: above, bottom: 0pt)
    table(columns: widths, rows: height, stroke: none, align: right, inset: inset, ..cells(item.rows))
  })
}

#let shown(parts) = parts.filter(it => it.kind != "Text" or it.words not in ("", ()))
#let part(item, room) = {
  if item.kind == "Text" { paragraph(item) }
  else if item.kind == "Listing" { listing(item, room) }
  else if item.kind == "Matrix" { matrix(item, room) }
  else if item.kind == "Lines" { block(breakable: false, for _ in range(item.count) { block(width: 100%, height: 20pt, spacing: 0pt, stroke: (bottom: dotted)) }) }
  else if item.kind == "Chart" { image(bytes(item.svg), format: "svg", width: item.width * 1pt, alt: item.title) }
  else if item.right == () { for each in shown(item.left) { block(part(each, room)) } }
  else {
    let first = if item.left != () and item.left.first().kind == "Chart" { item.left.first().width * 1pt } else { 250pt }
    let rooms = (first, text-width - first - 10pt)
    let sides = (item.left, item.right).zip(rooms).map(((side, room)) => shown(side).map(it => block(part(it, room))).join())
    block(breakable: false, grid(columns: rooms, column-gutter: 10pt, ..sides))
  }
}

// A sticky block stays on the same page as the next, as far as that is possible. Words stay with the table
// or chart that they lead up to.
#let passage(item) = {
  if item.heading != "" { heading(item.heading) } else { v(1.2em, weak: true) }
  let parts = shown(item.parts)
  for (number, each) in parts.enumerate(start: 1) {
    let ahead = parts.slice(number, calc.min(number + 3, parts.len()))
    let leads = each.kind == "Text" and each.style != "note" and ahead.any(it => it.kind != "Text")
    block(sticky: ahead != () and (item.together or leads), part(each, text-width))
  }
}

#if "passage" in data {
  set page(width: auto, height: auto, margin: 6pt, fill: colour("paper"))
  context block(width: measure(passage(data.passage), width: text-width).width + 1pt, passage(data.passage))
} else {
  let contents = data.document
  set document(title: contents.title, date: none)
  set page(paper: (a4: "a4", letter: "us-letter").at(data.paper), margin: (x: 15mm, top: 16mm, bottom: 18mm), footer: context {
    set text(8pt, fill: muted)
    grid(columns: (1fr, auto), contents.course, counter(page).display("1 / 1", both: true))
  })
  if contents.course != "" { block(text(10pt, fill: muted, contents.course)) }
  block(below: 0.9em, text(19pt, weight: "bold", fill: accent, contents.title))
  text(9pt, fill: muted, contents.subtitle)
  for each in contents.passages {
    passage(each)
  }
}
