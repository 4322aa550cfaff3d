// The totals, and a bar for each cause, operation, file or fold.

const MOST_BARS = 50;

function showTotals(total, findings) {
  const atLeast = total.exact ? "" : "at least ";
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const curable = findings.filter((finding) => finding.fold).reduce((sum, finding) => sum + finding.copies, 0);
  const tiles = [
    ["Copies", total.copies, atLeast + size(total.copied_bytes)],
    ["Allocations", total.allocations, atLeast + size(total.allocated_bytes)],
    ["Findings", findings.length, counted(errors, "error")],
    ["Copies that a fold removes", curable, ""],
  ];
  byId("totals").append(...tiles.map(([title, number, remark]) =>
    element("div", {},
      element("dt", {}, title),
      element("dd", {}, element("strong", {}, grouped(number)), element("span", { class: "quiet" }, remark)))));
}

/** A click on a bar calls `narrow(field, name)`. */
function showChart({ shares, codes }, shortPath, narrow) {
  function draw(field, group) {
    const most = Math.max(group[0]?.copied_bytes ?? 0, 1);
    const bars = group.slice(0, MOST_BARS).map((share) => {
      const length = element("span", { class: "length" });
      length.style.width = `${(100 * share.copied_bytes) / most}%`;
      const title = field === "code" ? codes[share.name] : share.name;
      return button({ class: "share", title, click: () => narrow(field, share.name) },
        element("span", { class: "name" }, field === "path" ? shortPath(share.name) : share.name),
        length,
        element("strong", {}, size(share.copied_bytes)),
        element("span", { class: "quiet" }, counted(share.copies, "copy", "copies")));
    });
    const remark = group.length > MOST_BARS ? `and ${grouped(group.length - MOST_BARS)} more`
      : group.length ? "" : field === "fold" ? "No fold removes a copy here." : "No finding costs anything.";
    byId("chart").replaceChildren(...bars, remark && element("p", { class: "quiet" }, remark));
  }
  byId("groupings").append(...choiceButtons([
    ["cause", () => draw("code", shares.by_cause)],
    ["operation", () => draw("op", shares.by_op)],
    ["file", () => draw("path", shares.by_file)],
    ["fold that helps", () => draw("fold", shares.by_fold)],
  ]));
  draw("code", shares.by_cause);
}
