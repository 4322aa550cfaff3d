// A file's text around one finding, and a fold as a diff. What lies between is left out until it is asked for.

const SHORT_FILE = 20;
const CONTEXT = 1;
const STEP = 200;

function gap(count, open) {
  const title = count > STEP ? `${grouped(count)} lines; show ${STEP} more` : `show ${counted(count, "line")}`;
  return button({ class: "gap", click: open }, `⋯ ${title}`);
}

/** Rows for the lines `first` to `last`, of which only a button is made at first. `done` follows each opening. */
function hiddenLines(first, last, rowOf, done = () => {}) {
  if (last - first < 1) return range(first, last).map(rowOf);
  const closed = gap(last - first + 1, () => {
    const half = STEP / 2;
    const rows = last - first < STEP ? range(first, last).map(rowOf) : [
      ...range(first, first + half - 1).map(rowOf),
      ...hiddenLines(first + half, last - half, rowOf, done),
      ...range(last - half + 1, last).map(rowOf),
    ];
    closed.replaceWith(...rows);
    // The focus would otherwise fall back to the top of the page.
    rows[0].tabIndex = -1;
    rows[0].focus({ preventScroll: true });
    done();
  });
  return [closed];
}

const range = (first, last) => Array.from({ length: Math.max(last - first + 1, 0) }, (_, offset) => first + offset);

const lineRow = (kind, number, sign, ...rest) =>
  element("div", { class: `line ${kind}`, "data-line": number },
    element("span", { class: "number" }, `${number ?? ""}`), sign, ...rest);

function sourceListing(file, finding, choose) {
  const marks = Map.groupBy([
    ...finding.labels.map((label) => ({ kind: label.role, ...label })),
    ...finding.alias.map((step) => ({ kind: "alias", at: step.at })),
    ...finding.control.map((step) => ({ kind: "control", at: step.at })),
    ...(finding.labels.length ? [] : [{ kind: "op", at: finding.at }]),
  ], (mark) => mark.at[0]);
  file.findingsByLine ??= Map.groupBy(file.findings, (each) => each.at[0]);

  function rowOf(number) {
    const [own, here] = [marks.get(number) ?? [], file.findingsByLine.get(number)];
    // Where a line has several findings, each click goes on to the next.
    const next = here?.[(here.indexOf(finding) + 1) % here.length];
    const pin = next
      ? button({ class: `pin ${next.severity}`, title: next.message, "aria-label": `${next.code} on line ${number}`, click: () => choose(next) }, "●")
      : element("span");
    const labels = own.filter((mark) => mark.text).map((label) =>
      element("span", { class: `label ${label.role}` }, element("b", {}, label.role), prose(label.text)));
    return lineRow(own.length ? "lit" : "", number, pin,
      element("span", { class: "text" }, markedText(file.lines[number - 1], own)),
      labels.length && element("span", { class: "labels" }, labels));
  }

  const listing = element("div", { class: "listing" });
  const redraw = () => drawArrows(listing, finding);
  const total = file.lines.length;
  const around = [finding.at[0], ...marks.keys()].flatMap((line) => range(Math.max(line - CONTEXT, 1), Math.min(line + CONTEXT, total)));
  let done = 0;
  for (const number of total <= SHORT_FILE ? range(1, total) : [...new Set(around)].sort((one, other) => one - other)) {
    listing.append(...hiddenLines(done + 1, number - 1, rowOf, redraw), rowOf(number));
    done = number;
  }
  listing.append(...hiddenLines(done + 1, total, rowOf, redraw));
  return [listing, redraw];
}

/** Of marks that overlap, the first gives the colour, and all find it by their place. */
function markedText(text, marks) {
  const characters = [...text];
  const parts = [];
  let done = 0;
  for (const { kind, at } of marks.toSorted((one, other) => one.at[1] - other.at[1])) {
    if (at[1] >= done) {
      parts.push(characters.slice(done, at[1]).join(""));
      done = Math.max(at[2], at[1] + 1);
      parts.push(element("mark", { class: kind, "data-places": "" }, characters.slice(at[1], done).join("")));
    }
    parts.at(-1).dataset.places += ` ${placeKey(at)}`;
  }
  return [...parts, characters.slice(done).join("")];
}

function diffListing(file, fold) {
  const row = (kind, sign, text, number) =>
    lineRow(kind, number, element("span", { class: "sign" }, sign), element("span", { class: "text" }, text));
  const kept = (number) => row("", "", file.lines[number - 1], number);
  function between(first, last, head, tail) {
    const [from, to] = [Math.min(first + head, last + 1), Math.max(last - tail, first + head - 1)];
    return [...range(first, from - 1).map(kept), ...hiddenLines(from, to, kept), ...range(to + 1, last).map(kept)];
  }
  const rows = [];
  let done = 0;
  for (const [line, removed, added] of fold.hunks) {
    rows.push(between(done + 1, line - 1, rows.length && CONTEXT, CONTEXT));
    rows.push(range(line, line + removed - 1).map((number) => row("removed", "−", file.lines[number - 1], number)));
    rows.push(added.map((text) => row("added", "+", text)));
    done = line + removed - 1;
  }
  rows.push(between(done + 1, file.lines.length, CONTEXT, 0));
  return element("div", { class: "listing diff" }, rows.flat());
}
