// The totals of the findings on show, and a bar for each of their causes, codes, operations, files or folds.

const MOST_BARS = 50;

/** What some findings copy. A dynamic size is its formula, and never 0 bytes. */
function copiedText(findings) {
  const bytes = sum(findings, (finding) => finding.copied);
  const dynamic = findings.filter((finding) => finding.formula);
  if (!dynamic.length) return size(bytes);
  if (dynamic.length === 1 && dynamic[0].copied === bytes) return dynamic[0].formula;
  const same = dynamic.every((finding) => finding.formula === dynamic[0].formula);
  if (!same || dynamic.some((finding) => finding.copied)) return bytes ? `${size(bytes)} + dynamic` : "dynamic";
  return `${bytes ? `${size(bytes)} + ` : ""}${dynamic.length > 1 ? `${grouped(dynamic.length)} × ` : ""}${dynamic[0].formula}`;
}

/** `files` are given if all their findings are on show. A function also allocates where there is no finding. */
function showTotals(findings, files) {
  const parts = files?.map((file) => file.total) ?? findings;
  function tile(title, count, bytes) {
    const [number, total] = [count, bytes].map((field) => sum(parts, (part) => part[field]));
    const exact = parts.every((part) => part.exact || !part[count]);
    return [title, number, exact ? size(total) : total ? `at least ${size(total)}` : "of dynamic size"];
  }
  const errors = findings.filter((finding) => finding.severity === "error").length + sum(files ?? [], (file) => file.problems.length);
  const tiles = [
    tile("Copies", "copies", "copied"),
    tile("Allocations", "allocations", "allocated"),
    ["Findings", findings.length, counted(errors, "error"), errors && "error"],
    ["Folds remove", sum(findings, (finding) => (finding.fold ? finding.copies : 0)), "of the copies"],
  ];
  byId("totals").replaceChildren(...tiles.map(([title, number, remark, tone]) =>
    element("div", {},
      element("dt", {}, title),
      element("dd", {}, element("strong", {}, grouped(number)), element("span", { class: tone ? `badge ${tone}` : "quiet" }, remark)))));
}

class Chart {
  #field = "cause"; #findings = []; #filters; #codes;

  constructor(filters, codes) {
    [this.#filters, this.#codes] = [filters, codes];
    const titles = { cause: "cause", code: "code", op: "operation", file: "file", fold: "fold" };
    byId("groupings").append(...choiceButtons(Object.entries(titles).map(([field, title]) => [title, () => {
      this.#field = field;
      this.show(this.#findings);
    }])));
  }

  show(findings) {
    this.#findings = findings;
    const field = this.#field;
    const costly = findings.filter((finding) => (finding.copies || finding.allocations) && finding[field]);
    const shares = [...Map.groupBy(costly, (finding) => finding[field])].map(([value, group]) => {
      const totals = ["copied", "copies", "allocated"].map((measure) => sum(group, (finding) => finding[measure]));
      // Causes come in the order of `explain`, which has the errors first.
      const gravity = field === "cause" ? -SEVERITIES.indexOf(group[0].severity) : 0;
      return { value, group, copied: totals[0], weight: [gravity, ...totals, group.length] };
    });
    shares.sort((one, other) => other.weight.map((each, at) => each - one.weight[at]).find(Boolean) ?? 0);
    const most = shares.reduce((largest, share) => Math.max(largest, share.copied), 1);
    const remark = shares.length > MOST_BARS ? `and ${grouped(shares.length - MOST_BARS)} more`
      : shares.length ? "" : field === "fold" ? "No fold removes a copy here." : "No finding here costs anything.";
    const focused = byId("chart").contains(document.activeElement);
    byId("chart").replaceChildren(...shares.slice(0, MOST_BARS).map((share) => this.#bar(share, most)), remark && element("p", { class: "quiet" }, remark));
    if (focused) byId("chart").querySelector("button")?.focus({ preventScroll: true });
  }

  #bar({ value, group, copied }, most) {
    const field = this.#field;
    const [name, title] = field === "cause" ? [`${value.name} ${group[0].file.name}:${value.line}`, `${group[0].code}: ${value.description}`]
      : field === "file" ? [value.name, value.path] : [value, this.#codes[value] ?? value];
    const isDynamic = group.some((finding) => finding.formula);
    const copies = sum(group, (finding) => finding.copies);
    return button({ class: "share", title, "aria-pressed": this.#filters.has(field, value), click: () => this.#filters.pick(field, value, name) },
      element("span", { class: "name" }, name),
      !isDynamic && styled(element("span", { class: "length" }), { width: `${(100 * copied) / most}%` }),
      element("strong", { class: isDynamic ? "dynamic" : undefined }, copies ? copiedText(group) : ""),
      element("span", { class: "quiet" }, copies ? counted(copies, "copy", "copies") : counted(sum(group, (finding) => finding.allocations), "allocation")));
  }
}
