// The findings, sorted. Only one page of them is ever in the document.

const PAGE = 100;
const HEADER_HEIGHT = 34;
const compareText = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
const bySeverity = (one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity);
const COLUMNS = {
  Place: (one, other) => one.id - other.id,
  Code: (one, other) => bySeverity(one, other) || compareText(one.code, other.code),
  Operation: (one, other) => compareText(one.op, other.op),
  Copied: (one, other) =>
    one.copied - other.copied || one.copies - other.copies || one.allocated - other.allocated || bySeverity(other, one) || one.work - other.work,
};

class FindingTable {
  shown = [];
  #page = 0; #chosen; #onPick; #whenEmpty;
  /** Where the arrow keys go on from, even after the details are closed. */
  #cursor;
  #column = "Copied"; #direction = -1;

  constructor(onPick, whenEmpty) {
    [this.#onPick, this.#whenEmpty] = [onPick, whenEmpty];
    byId("columns").append(...Object.keys(COLUMNS).map((name) =>
      element("th", { scope: "col" }, button({ click: () => this.#sortBy(name) }, name))));
    byId("previous").addEventListener("click", () => this.#draw(this.#page - 1));
    byId("next").addEventListener("click", () => this.#draw(this.#page + 1));
  }

  show(findings) {
    this.shown = findings.toSorted((one, other) => this.#direction * COLUMNS[this.#column](one, other) || one.id - other.id);
    for (const header of byId("columns").children) {
      const order = this.#direction > 0 ? "ascending" : "descending";
      header.setAttribute("aria-sort", header.textContent === this.#column ? order : "none");
    }
    this.#draw(0);
  }

  /** Marks the finding as the chosen one; or without one, none. */
  mark(finding) {
    const hadFocus = byId("rows").contains(document.activeElement);
    [this.#chosen, this.#cursor] = [finding, finding ?? this.#cursor];
    this.#draw(finding ? Math.floor(this.shown.indexOf(finding) / PAGE) : this.#page);
    const row = byId("rows").querySelector('[aria-selected="true"]');
    if (row) reveal(row, row.closest(".scroller"), HEADER_HEIGHT);
    if (hadFocus) this.focus({ preventScroll: true });
  }

  focus(how) {
    byId("rows").querySelector('[tabindex="0"]')?.focus(how);
  }

  /** The finding so many rows from the current one, or the nearest that there is. */
  neighbour(rows) {
    const position = this.shown.indexOf(this.#cursor) + rows;
    return this.shown[Math.min(Math.max(position, 0), this.shown.length - 1)];
  }

  #sortBy(name) {
    this.#direction = name === this.#column ? -this.#direction : name === "Copied" ? -1 : 1;
    this.#column = name;
    this.show(this.shown);
  }

  #draw(page) {
    if (page !== this.#page) byId("rows").closest(".scroller").scrollTop = 0;
    this.#page = page;
    const [first, total] = [page * PAGE, this.shown.length];
    const here = this.shown.slice(first, first + PAGE);
    const tabStop = here.includes(this.#cursor) ? this.#cursor : here[0];
    byId("rows").replaceChildren(...here.map((finding) => this.#row(finding, finding === tabStop)));
    byId("count").textContent = total ? `${grouped(first + 1)}–${grouped(first + here.length)} of ${grouped(total)}` : "0";
    byId("previous").disabled = !page;
    byId("next").disabled = first + PAGE >= total;
    byId("nothing").hidden = total > 0;
    byId("nothing").textContent = this.#whenEmpty;
  }

  #row(finding, isTabStop) {
    const copied = finding.copies ? copiedText([finding]) : "";
    return element("tr", {
      "data-id": finding.id,
      class: finding.known ? "known" : undefined,
      title: `${finding.file.path}:${finding.at[0]}: ${finding.message}`,
      tabindex: isTabStop ? 0 : -1,
      "aria-selected": finding === this.#chosen,
      click: () => this.#onPick(finding),
    },
    element("td", { class: "place" }, finding.file.name, element("wbr"), `:${finding.at[0]}`),
    element("td", {}, element("span", { class: `badge ${finding.severity}` }, finding.code)),
    element("td", {}, finding.op),
    element("td", { class: "copied" }, copied));
  }
}
