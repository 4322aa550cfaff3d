// A function's buffers as bars: from left to right the program, and upwards the bytes. Before folding, and after.

const MOST_BUFFERS = 600;

const bufferSize = (buffer) => (buffer.bytes === null ? buffer.formula || buffer.type : size(buffer.bytes));

/**
 * Gives each buffer the lowest free place for its whole life. Those of the peak go first, so that they stack up to
 * exactly the peak. Others may end higher, where the gaps that are left do not fit them.
 */
function packed(buffers, heightOf) {
  const life = (buffer) => buffer.last - buffer.first;
  const bars = [];
  const order = buffers.toSorted((one, other) =>
    other.at_peak - one.at_peak || (one.at_peak ? life(other) - life(one) : heightOf(other) - heightOf(one)));
  for (const buffer of order.slice(0, MOST_BUFFERS)) {
    const height = heightOf(buffer);
    const meeting = bars.filter((bar) => bar.buffer.first <= buffer.last && buffer.first <= bar.buffer.last);
    let bottom = 0;
    for (const bar of meeting.sort((one, other) => one.bottom - other.bottom)) {
      if (bar.bottom >= bottom + height) break;
      bottom = Math.max(bottom, bar.bottom + bar.height);
    }
    bars.push({ buffer, bottom, height });
  }
  return bars.sort((one, other) => one.buffer.first - other.buffer.first);
}

const topOf = (bars) => bars.reduce((top, bar) => Math.max(top, bar.bottom + bar.height), 0);
const percent = (fraction) => `${100 * fraction}%`;

class Timeline {
  #plans; #shown; #go;

  /** A plan is a function's buffers, with its `folded` counterpart if folding changes the file. */
  constructor(plans, go) {
    [this.#plans, this.#go] = [plans, go];
    byId("memory").hidden = !plans.length;
    const highestFirst = plans.toSorted((one, other) => other.peak - one.peak);
    // Thousands of functions would make the page slow to open, so the list is filled when it is first wanted.
    const fill = () => {
      byId("function").replaceChildren(...highestFirst.map((plan) => this.#option(plan)));
      byId("function").value = this.#shown.id;
    };
    if (plans.length > MOST_BUFFERS) for (const type of ["pointerdown", "focus"]) byId("function").addEventListener(type, fill, { once: true });
    byId("function").append(...highestFirst.slice(0, MOST_BUFFERS).map((plan) => this.#option(plan)));
    byId("function").addEventListener("input", () => this.show(plans[byId("function").value]));
    byId("timelines").addEventListener("keydown", (event) => this.#onKey(event));
    if (plans.length) this.show(highestFirst[0]);
  }

  show(plan) {
    if (!plan || plan === this.#shown) return;
    this.#shown = plan;
    if (!byId("function").querySelector(`[value="${plan.id}"]`)) byId("function").append(this.#option(plan));
    byId("function").value = plan.id;
    const versions = [plan, plan.folded].filter(Boolean).map((each) => ({
      plan: each,
      known: packed(each.buffers.filter((buffer) => buffer.bytes), (buffer) => buffer.bytes),
      dynamic: packed(each.buffers.filter((buffer) => buffer.bytes === null), () => 1),
    }));
    const scale = ["known", "dynamic"].map((kind) => Math.max(...versions.map((version) => topOf(version[kind]))));
    byId("timelines").replaceChildren(...versions.map((version) => this.#panel(version, scale)));
  }

  /** Marks the bars and the peak whose address is among `addresses`. */
  mark(addresses) {
    for (const node of byId("timelines").querySelectorAll("[data-address]")) {
      node.setAttribute("aria-pressed", addresses.includes(node.dataset.address));
    }
  }

  #option(plan) {
    return element("option", { value: plan.id }, `${plan.title} in ${plan.file.name}`);
  }

  #panel({ plan, known, dynamic }, [bytes, lanes]) {
    const first = plan.buffers.reduce((least, buffer) => Math.min(least, buffer.first), Infinity);
    const length = plan.buffers.reduce((most, buffer) => Math.max(most, buffer.last + 1), 0) - first;
    const link = (address, attributes, ...children) => button({ "data-address": address, click: () => this.#go(address), ...attributes }, ...children);
    const barsOf = (bars, top) => bars.map(({ buffer, bottom, height }, position) => {
      const text = [element("span", {}, buffer.name), " ", element("span", {}, bufferSize(buffer))];
      const title = `${buffer.name}: ${bufferSize(buffer)}, lines ${buffer.line} to ${buffer.last_line}${buffer.at_peak ? ", live at the peak" : ""}`;
      const kind = `buffer${buffer.at_peak ? " at-peak" : ""}${buffer.bytes === null ? " dynamic" : ""}`;
      return styled(link(buffer.address, { class: kind, title, "aria-label": title, tabindex: position ? -1 : 0 }, element("span", {}, text)), {
        left: percent((buffer.first - first) / length), width: percent((buffer.last + 1 - buffer.first) / length),
        bottom: percent(bottom / top), height: percent(height / top),
      });
    });
    const reached = plan.buffers.reduce((latest, buffer) => (buffer.at_peak && buffer.bytes ? Math.max(latest, buffer.first) : latest), first);
    const marks = plan.peak ? [
      styled(element("span", { class: "level peak" }), { bottom: percent(plan.peak / bytes) }),
      styled(element("span", { class: "level floor" }), { bottom: percent(plan.floor / bytes) }),
      styled(link(`peak-${plan.address}`, { class: "moment", tabindex: -1, title: `The peak, at line ${plan.peak_line}`, "aria-hidden": true }), {
        left: percent((reached - first) / length), height: percent(plan.peak / bytes),
      }),
    ] : [];
    const left = plan.buffers.filter((buffer) => buffer.bytes !== 0).length - known.length - dynamic.length;
    return element("figure", { class: plan.isFolded ? "timeline folded" : "timeline" },
      element("figcaption", {},
        element("b", {}, plan.isFolded ? "After folding" : "As written"),
        plan.peak ? [
          link(`peak-${plan.address}`, { class: "key peak", title: "Show the buffers at the peak" }, `peak ${size(plan.peak)}`),
          element("span", { class: "key floor", title: "What the same operations would need with perfect reuse" }, `floor ${size(plan.floor)}`),
        ] : !plan.buffers.length && element("span", { class: "quiet" }, "no buffers"),
        left && element("span", { class: "quiet" }, `${grouped(left)} small ones not drawn`)),
      element("div", { class: "plots" },
        lanes && element("div", { class: "plot lanes" }, barsOf(dynamic, lanes)),
        (bytes || !lanes) && element("div", { class: "plot" }, barsOf(known, bytes), marks)));
  }

  #onKey(event) {
    const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
    const neighbour = event.target.matches(".buffer") && event.target[side];
    if (!neighbour?.matches?.(".buffer")) return;
    event.preventDefault();
    [event.target.tabIndex, neighbour.tabIndex] = [-1, 0];
    neighbour.focus();
  }
}
