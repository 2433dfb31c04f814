// Number formats and small pieces of page. Users' text only ever goes in through .text().

const BARRED = "do not contact";

const numbers = (options) => new Intl.NumberFormat("en", options).format;
const whole = numbers({ maximumFractionDigits: 0 });
const digits = (count) => numbers({ minimumSignificantDigits: count, maximumSignificantDigits: count });
const score = (value) => (value === 0 ? "0" : value < 0.001 ? "<0.001" : digits(3)(value));
const percent = numbers({ style: "percent", minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
const chance = (p) => (p === 0 ? "0%" : p < 1e-4 ? "<0.01%" : percent(p));
const plain = numbers({ maximumFractionDigits: 1 });
const roughly = (count) => (count < 10 ? plain(count) : whole(count));
const spelt = (time, parts = { dateStyle: "medium" }) => new Date(time).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const period = (days) => (days < 2 ? `${plain(days * 24)} hours` : `${plain(days)} days`);
const shortened = (text, most = 22) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const followed = (tie) => `${whole(tie.adoptions)} of ${whole(tie.exposures)}`;
const between = (range, format) => `${format(range.low)} to ${format(range.high)}`;

const page = d3.select("#page");

function card(parent, id, title) {
  const section = parent.append("section").attr("class", "card").attr("id", id);
  if (title) section.append("h2").attr("tabindex", -1).text(title);
  return section;
}

/** A picture as wide as its parent, in real pixels, so that its text is readable on any screen. */
function picture(parent, heightFor) {
  const svg = parent.append("svg");
  const width = svg.node().getBoundingClientRect().width;
  const height = heightFor(width);
  return { svg: svg.attr("viewBox", [0, 0, width, height]), width, height };
}

/** Text in a picture, cut short if it is wider than `room`. */
function label(parent, x, y, text, kind, anchor = "middle", room = Infinity) {
  const element = parent.append("text").attr("x", x).attr("y", y).attr("class", kind).attr("text-anchor", anchor).text(text);
  for (let most = Math.min([...String(text)].length, 60); most > 1 && element.node().getComputedTextLength() > room; most--) {
    element.text(shortened(text, most));
  }
  return element;
}

function note(parent, text) {
  return parent.append("p").attr("class", "note").text(text);
}

function figures(parent, pairs) {
  const figure = parent.append("dl").attr("class", "figures").selectAll("div").data(pairs.filter(Boolean)).join("div");
  figure.append("dt").text(([name]) => name);
  figure.append("dd").text(([, value]) => value);
}

/** A person, item or community, linked to its page if it has one. */
function chip(parent, subject) {
  const link = parent.append(subject.href ? "a" : "span").attr("href", subject.href).attr("title", subject.label);
  if (subject.colour) link.append("i").attr("class", "dot").style("background", subject.colour);
  link.append("bdi").text(shortened(subject.label, 50));
  if (subject.namesake) link.append("small").append("bdi").text(shortened(subject.id, 40));
  return link.call(markContact, subject);
}

function markContact(parent, subject) {
  if (subject.barred) parent.append("span").attr("class", "badge").text(BARRED);
}

/** A column that is `spare` gives way on a narrow screen. */
function table(parent, rows, columns) {
  const element = parent.append("table");
  const head = element.append("thead").append("tr");
  const lines = element.append("tbody").selectAll("tr").data(rows).join("tr");
  for (const { title, width, left, spare, fill } of columns.filter(Boolean)) {
    head.append("th").style("width", width).text(title);
    lines.append("td").each((row, at, cells) => fill(d3.select(cells[at]), row, rows));
    element.selectAll("tr > :last-child").classed("left", left).classed("spare", spare);
  }
}

const spare = (column) => ({ ...column, spare: true });
const textColumn = (title, width, text) => ({ title, width, fill: (cell, row) => cell.text(text(row)) });
const chipColumn = (title, subject = (row) => row) => ({ title, left: true, fill: (cell, row) => chip(cell, subject(row)) });
/** The bar is empty at `least` and full at `most`, which by default is the largest value. */
const meterColumn = (title, width, value, format, { colour = (row) => row.colour, least = 0, most } = {}) => ({
  title,
  width,
  fill(cell, row, rows) {
    const meter = cell.append("div").attr("class", "meter");
    const share = Math.max(0, value(row) - least) / ((most ?? d3.max(rows, value)) - least || 1);
    meter.append("i").style("width", `${92 * share}%`).style("background", colour(row));
    meter.append("span").text(format(value(row)));
  },
});
