// Building blocks. A string becomes a text node, and nothing here ever parses markup.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (attributes, ...children) => element("button", { type: "button", ...attributes }, ...children);

/** Buttons of which one is pressed. `choices` holds a title and an action for each. */
function choiceButtons(choices, first = 0) {
  const buttons = choices.map(([title, act], position) =>
    button({
      "aria-pressed": position === first,
      click() {
        buttons.forEach((each, other) => each.setAttribute("aria-pressed", other === position));
        act();
      },
    }, title));
  return buttons;
}

/** Messages put code between backquotes. */
const prose = (text) => text.split("`").map((part, position) => (position % 2 ? element("code", {}, part) : part));

const grouped = (number) => number.toLocaleString("en");
const counted = (number, noun, plural = `${noun}s`) => `${grouped(number)} ${number === 1 ? noun : plural}`;

function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${grouped(Math.round((bytes / 1024 ** power) * 10) / 10)} ${units[power]}`;
}

const range = (first, last) => Array.from({ length: Math.max(last - first + 1, 0) }, (_, offset) => first + offset);
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);

/** The page's policy forbids `style` attributes, but not setting the properties. */
function styled(node, properties) {
  Object.assign(node.style, properties);
  return node;
}

/** Unlike `scrollIntoView`, this leaves the page itself where it is. `covered` is the height of a sticky header. */
function reveal(node, scroller, covered) {
  const [inner, outer] = [node.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (inner.top < outer.top + covered || inner.bottom > outer.bottom) {
    scroller.scrollTop += inner.top - outer.top - Math.max(outer.height / 3, covered);
  }
}
