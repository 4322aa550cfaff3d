// The findings, sorted and filtered. Only one page of them is ever in the document.

const PAGE = 100;
const SEVERITIES = ["error", "warning", "note"];
const compareText = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
const bySeverity = (one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity);
const COLUMNS = {
  Place: (one, other) => one.id - other.id,
  Code: (one, other) => bySeverity(one, other) || compareText(one.code, other.code),
  Operation: (one, other) => compareText(one.op, other.op),
  Copied: (one, other) =>
    one.copied - other.copied || one.copies - other.copies || one.allocated - other.allocated || bySeverity(other, one),
};

class FindingTable {
  #all; #shown = []; #page = 0; #chosen; #narrowing; #onChoose;
  #column = "Copied"; #direction = -1;

  constructor(findings, onChoose) {
    this.#all = findings;
    this.#onChoose = onChoose;
    byId("columns").append(...Object.keys(COLUMNS).map((name) =>
      element("th", { scope: "col" }, button({ click: () => this.#sortBy(name) }, name))));
    const codes = [...new Set(findings.map((finding) => finding.code))].sort();
    byId("code").append(...codes.map((code) => element("option", {}, code)));
    byId("news").hidden = !findings.some((finding) => finding.known !== null);
    for (const id of ["search", "code", "only-new"]) byId(id).addEventListener("input", () => this.update());
    byId("narrowed").addEventListener("click", () => {
      this.narrow();
      byId("search").focus();
    });
    byId("previous").addEventListener("click", () => this.#show(this.#page - 1));
    byId("next").addEventListener("click", () => this.#show(this.#page + 1));
    byId("rows").addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** To the findings whose `field` is `name`; or without those, to all again. */
  narrow(field, name) {
    this.#narrowing = field && { field, name };
    byId("code").value = "";
    byId("narrowed").hidden = !field;
    byId("narrowed").textContent = `✕ ${name}`;
    byId("narrowed").setAttribute("aria-label", `Stop showing only ${name}`);
    this.update();
  }

  update(wanted = this.#chosen) {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const [code, onlyNew, narrowing] = [byId("code").value, byId("only-new").checked, this.#narrowing];
    this.#shown = this.#all
      .filter((finding) => (!code || finding.code === code) && !(onlyNew && finding.known)
        && (!narrowing || finding[narrowing.field] === narrowing.name)
        && words.every((word) => finding.words.includes(word)))
      .sort((one, other) => this.#direction * COLUMNS[this.#column](one, other) || one.id - other.id);
    for (const header of byId("columns").children) {
      const order = this.#direction > 0 ? "ascending" : "descending";
      header.setAttribute("aria-sort", header.textContent === this.#column ? order : "none");
    }
    this.choose(this.#shown.includes(wanted) ? wanted : this.#shown[0]);
  }

  choose(finding, { focus = false } = {}) {
    const isNew = finding !== this.#chosen || !finding;
    this.#chosen = finding;
    this.#show(Math.floor(Math.max(this.#shown.indexOf(finding), 0) / PAGE));
    const row = byId("rows").querySelector('[aria-selected="true"]');
    if (focus) row.focus();
    else if (row) reveal(row, row.closest(".scroller"));
    if (isNew) this.#onChoose(finding);
  }

  #sortBy(name) {
    this.#direction = name === this.#column ? -this.#direction : name === "Copied" ? -1 : 1;
    this.#column = name;
    this.update(null);
  }

  #show(page) {
    if (page !== this.#page) byId("rows").closest(".scroller").scrollTop = 0;
    this.#page = page;
    const [first, total] = [page * PAGE, this.#shown.length];
    const here = this.#shown.slice(first, first + PAGE);
    const tabStop = here.includes(this.#chosen) ? this.#chosen : here[0];
    byId("rows").replaceChildren(...here.map((finding) => this.#row(finding, finding === tabStop)));
    byId("count").textContent = total ? `${grouped(first + 1)}–${grouped(first + here.length)} of ${grouped(total)}` : "0";
    byId("previous").disabled = !page;
    byId("next").disabled = first + PAGE >= total;
    byId("nothing").hidden = total > 0;
    byId("nothing").textContent = this.#all.length ? "No finding matches." : "There are no findings.";
  }

  #row(finding, isTabStop) {
    const copied = finding.copied ? size(finding.copied) : finding.copies ? "dynamic" : "";
    return element("tr", {
      "data-id": finding.id,
      class: finding.known ? "known" : undefined,
      title: `${finding.path}:${finding.at[0]}: ${finding.message}`,
      tabindex: isTabStop ? 0 : -1,
      "aria-selected": finding === this.#chosen,
      click: () => this.choose(finding, { focus: true }),
    },
    element("td", {}, element("span", { class: "place" },
      element("span", {}, finding.path.split("/").pop()), element("span", {}, `:${finding.at[0]}`))),
    element("td", {}, element("span", { class: `badge ${finding.severity}` }, finding.code)),
    element("td", {}, finding.op),
    element("td", {}, copied));
  }

  #onKey(event) {
    const focused = this.#all[event.target.dataset.id];
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity, Enter: 0 };
    if (!(event.key in steps)) return;
    event.preventDefault();
    const position = Math.min(Math.max(this.#shown.indexOf(focused) + steps[event.key], 0), this.#shown.length - 1);
    this.choose(this.#shown[position], { focus: true });
    if (event.key === "Enter") byId("detail").focus();
  }
}

/** Unlike `scrollIntoView`, this leaves the page itself where it is. */
function reveal(node, scroller) {
  const [inner, outer] = [node.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (inner.top < outer.top + 34 || inner.bottom > outer.bottom) {
    scroller.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}
