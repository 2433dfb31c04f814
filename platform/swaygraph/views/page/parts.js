// Number formats and small pieces of page. Users' text only ever goes in through .text().

const numbers = (options) => new Intl.NumberFormat("en", options).format;
const whole = numbers({ maximumFractionDigits: 0 });
const digits = (count) => numbers({ minimumSignificantDigits: count, maximumSignificantDigits: count });
const score = (value) => (value === 0 ? "0" : value < 0.001 ? "<0.001" : digits(value < 0.1 ? 2 : 3)(value));
const percent = numbers({ style: "percent", minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
const chance = (p) => (p === 0 ? "0%" : p < 1e-5 ? "<0.001%" : percent(p));
const plain = numbers({ maximumFractionDigits: 1 });
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const period = (days) => (days < 2 ? `${plain(days * 24)} hours` : `${plain(days)} days`);
const shortened = (text, most = 22) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const evidence = (tie) => `${whole(tie.adoptions)} of ${whole(tie.exposures)}`;
const interval = (tie) => (tie.low == null ? "" : `${chance(tie.low)} to ${chance(tie.high)}`);

function note(parent, text) {
  return parent.append("p").attr("class", "note").text(text);
}

function figures(list, pairs) {
  const figure = list.attr("class", "figures").selectAll("div").data(pairs).join("div");
  figure.append("dt").text(([name]) => name);
  figure.append("dd").text(([, value]) => value);
}

/** A person or a community, with its colour, linked to its page if it has one. */
function chip(parent, subject) {
  const link = parent.append(subject.href ? "a" : "span").attr("href", subject.href).attr("title", subject.label);
  link.append("i").attr("class", "dot").style("background", subject.colour);
  link.append("bdi").text(subject.label);
  return link;
}

function table(parent, rows, columns) {
  const element = parent.append("table");
  const head = element.append("thead").append("tr");
  const lines = element.append("tbody").selectAll("tr").data(rows).join("tr");
  for (const { title, width, left, fill } of columns) {
    head.append("th").classed("left", left).style("width", width).text(title);
    lines.append("td").classed("left", left).each((row, at, cells) => fill(d3.select(cells[at]), row, rows));
  }
}

const textColumn = (title, width, text) => ({ title, width, fill: (cell, row) => cell.text(text(row)) });
const chipColumn = (title, subject = (row) => row) => ({ title, left: true, fill: (cell, row) => chip(cell, subject(row)) });
const meterColumn = (title, width, value, format, colour = (row) => row.colour) => ({
  title,
  width,
  fill(cell, row, rows) {
    const meter = cell.append("div").attr("class", "meter");
    const share = value(row) / (d3.max(rows, value) || 1);
    meter.append("i").style("width", `${92 * share}%`).style("background", colour(row));
    meter.append("span").text(format(value(row)));
  },
});
