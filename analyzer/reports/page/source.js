// A file's text around some marks. What lies between them is folded away until it is asked for.

const SHORT_FILE = 10;
const STEP = 200;
// With more marked lines than this, the unmarked neighbours would push the last of them out of view.
const MOST_WITH_CONTEXT = 2;
const MOST_MARKED_LINES = 5;
const HEAD = 18;
const MARGIN = 12;
const BEFORE_MARK = 4;

/** A button that gives way to the rows that `rows()` makes. `done` follows that. */
function gap(title, rows, done = () => {}) {
  const closed = button({
    class: "gap",
    click() {
      const opened = rows();
      closed.replaceWith(...opened);
      // The focus would otherwise fall back to the top of the page.
      opened[0].tabIndex = -1;
      opened[0].focus({ preventScroll: true });
      done();
    },
  }, `⋯ ${title}`);
  return closed;
}

/** Rows for the lines `first` to `last`, of which only a button is made at first. */
function hiddenLines(first, last, rowOf, done) {
  const [count, half] = [last - first + 1, STEP / 2];
  if (count < 2) return range(first, last).map(rowOf);
  if (count <= STEP) return [gap(`show ${counted(count, "line")}`, () => range(first, last).map(rowOf), done)];
  return [gap(`${grouped(count)} lines; show ${STEP} more`, () => [
    ...range(first, first + half - 1).map(rowOf),
    ...hiddenLines(first + half, last - half, rowOf, done),
    ...range(last - half + 1, last).map(rowOf),
  ], done)];
}

/** A line takes one row, unless it has marks. A click shows all of it. */
function lineRow(kind, number, sign, text, ...rest) {
  const click = ({ currentTarget }) => getSelection().isCollapsed && currentTarget.parentNode.classList.toggle("whole");
  return element("div", { class: `line ${kind}`, "data-line": number },
    element("span", { class: "number" }, `${number ?? ""}`), sign, element("span", { class: "text", click }, text), ...rest);
}

/** About how many characters fit in a row of the details. */
const rowWidth = () => Math.floor((byId("detail").clientWidth - 120) / 7.6);

/**
 * `labels` and `steps` are marks, each with a `kind` and a place `at`. The lines of the labels are always shown, and
 * those of the steps while there is room. `pinOf` gives a line's button in the margin.
 */
function sourceListing(lines, labels, { steps = [], also = [], pinOf = () => {}, done } = {}) {
  const marks = Map.groupBy([...labels, ...steps], (mark) => mark.at[0]);
  const width = rowWidth();
  function rowOf(number) {
    const own = marks.get(number) ?? [];
    const texts = own.filter((mark) => mark.text).map((label) =>
      element("span", { class: `label ${label.kind}` }, element("b", {}, label.kind), prose(label.text)));
    return lineRow(own.length ? "lit" : "", number, pinOf(number) ?? element("span"),
      markedText(lines[number - 1], own, width), texts.length && element("span", { class: "labels" }, texts));
  }
  const needed = marks.size <= MOST_MARKED_LINES ? [...marks.keys()] : labels.map((label) => label.at[0]);
  const context = marks.size <= MOST_WITH_CONTEXT ? 1 : 0;
  const shown = lines.length <= SHORT_FILE ? range(1, lines.length)
    : [...needed, ...also].flatMap((line) => range(Math.max(line - context, 1), Math.min(line + context, lines.length)));
  const listing = element("div", { class: "listing" });
  let last = 0;
  for (const number of [...new Set(shown)].sort((one, other) => one - other)) {
    listing.append(...hiddenLines(last + 1, number - 1, rowOf, done), rowOf(number));
    last = number;
  }
  listing.append(...hiddenLines(last + 1, lines.length, rowOf, done));
  return listing;
}

/**
 * Of marks that overlap, the first gives the colour, and all find it by their place. A line of more than `width`
 * characters is cut down to its start and the surroundings of its marks.
 */
function markedText(text, marks, width) {
  const characters = [...text];
  const slice = (first, last) => characters.slice(first, last).join("");
  /** Keeps at least so many characters at each end, and cuts at blanks. */
  function between(first, last, head, tail) {
    const [from, to] = [characters.indexOf(" ", first + head), tail ? characters.lastIndexOf(" ", last - tail) : last];
    if (characters.length <= width || from < 0 || to - from < MARGIN || last - tail < 0) return [slice(first, last)];
    return [slice(first, from), element("span", { class: "cut", title: "Click to show the whole line" }, element("span", {}, slice(from, to))), slice(to, last)];
  }
  const parts = [];
  let [done, mark] = [0, undefined];
  for (const { kind, at } of marks.toSorted((one, other) => one.at[1] - other.at[1])) {
    if (at[1] >= done) {
      parts.push(...between(done, at[1], mark ? MARGIN : HEAD, BEFORE_MARK));
      done = Math.max(at[2], at[1] + 1);
      parts.push(mark = element("mark", { class: kind, "data-places": "" }, slice(at[1], done)));
    }
    mark.dataset.places += ` ${placeKey(at)}`;
  }
  return [...parts, ...(mark ? between(done, characters.length, MARGIN, 0) : [text])];
}
