// The paths of a finding, drawn over its source: aliases from name to name, and control flow in the margin.

const placeKey = (at) => `${at[0]}:${at[1]}`;

function drawArrows(listing, finding) {
  listing.querySelector(".arrows")?.remove();
  const frame = listing.getBoundingClientRect();
  function boxOf(step) {
    const box = listing.querySelector(`mark[data-places~="${placeKey(step.at)}"]`)?.getClientRects()[0];
    return box && { x: box.left - frame.left + box.width / 2, y: box.top - frame.top, height: box.height };
  }
  const paths = [];
  for (const [kind, steps, route] of [["alias", finding.alias, aliasRoute], ["control", finding.control, controlRoute]]) {
    steps.slice(1).forEach((step, before) => {
      const ends = [boxOf(steps[before]), boxOf(step)];
      if (step.back) ends.reverse();
      if (ends.every(Boolean)) {
        paths.push(shape("path", { class: kind, d: route(...ends, before), "marker-end": `url(#${kind}-head)` }));
      }
    });
  }
  const heads = ["alias", "control"].map((kind) =>
    shape("marker", { id: `${kind}-head`, class: kind, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 5, markerHeight: 5, orient: "auto" },
      shape("path", { d: "M0 0L8 4L0 8Z" })));
  listing.append(shape("svg", { class: "arrows", "aria-hidden": true }, shape("defs", {}, heads), paths));
}

function aliasRoute(from, to) {
  if (Math.abs(from.y - to.y) < from.height / 2) {
    return `M${from.x} ${from.y}C${from.x} ${from.y - 14} ${to.x} ${to.y - 14} ${to.x} ${to.y - 1}`;
  }
  const down = to.y > from.y;
  const [start, end] = down ? [from.y + from.height, to.y - 2] : [from.y, to.y + to.height + 2];
  const bend = (down ? 1 : -1) * Math.max(Math.abs(end - start) / 2, 12);
  return `M${from.x} ${start}C${from.x} ${start + bend} ${to.x} ${end - bend} ${to.x} ${end}`;
}

/** Each step has a lane of its own, so that a back edge does not hide the way down. */
function controlRoute(from, to, position) {
  const [edge, lane] = [32, 20 - 5 * (position % 4)];
  const [start, end] = [from.y + from.height / 2 + 3, to.y + to.height / 2 - 3];
  return `M${edge} ${start}H${lane}V${end}H${edge}`;
}
