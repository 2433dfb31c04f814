// Events and venues: their lists, and the page of each with its audience.

const others = listed.filter((item) => !item.event);
const LISTS = {
  events: {
    label: "Upcoming events",
    href: "#list=events",
    items: listed.filter((item) => item.event),
    total: totals.events,
    order: "soonest",
    meaning: `How many more people each is expected to draw within ${period(run.days)} of ${spelt(run.asOf)}, newcomers included.`,
  },
  others: {
    label: others.every((item) => item.kind === "venue") ? "Venues" : "Venues and other items",
    href: "#list=others",
    items: others,
    total: totals.others,
    order: "most often forecast",
    meaning: "Those that are among the likeliest next choices of the most people.",
  },
};
const listOf = (item) => LISTS[item.event ? "events" : "others"];
// A seat stays taken when its holder has opted out.
const going = (item) => (item.capacity === null ? item.done : item.capacity - item.left);
const seats = (item) => (item.capacity === null ? "" : item.left ? `${whole(item.left)} of ${whole(item.capacity)} left` : "sold out");
const wordOfMouth = (item) => (item.wordOfMouth === null || !item.done ? "" : numbers({ style: "percent" })(item.wordOfMouth));

/** Those who are going and those expected, out of the capacity or, with none, out of `most`. */
function drawTurnout(parent, item, most) {
  const bar = parent.append("div").attr("class", "turnout").classed("limited", item.capacity !== null);
  const at = (more) => 100 * Math.min(1, (going(item) + more) / (item.capacity ?? most) || 0);
  for (const [kind, from, to] of [["going", 0, at(0)], ["coming", at(0), at(item.expected)], ["range", at(item.low), at(item.high)]]) {
    bar.append("i").attr("class", kind).style("left", `${from}%`).style("width", `${to - from}%`);
  }
}

function explainTurnout(parent, events) {
  const room = events.some((item) => item.capacity !== null) ? " Grey is the rest of the capacity." : "";
  return note(parent, `Dark blue is those going, light blue those expected, and the line a range that should hold nine times in ten.${room}`);
}

function showList(list, parent = page, most = Infinity) {
  const rows = list.items.slice(0, most);
  const section = card(parent, list === LISTS.events ? "events" : "others", list.label);
  const part = rows.length < list.total ? ` These are the ${whole(rows.length)} ${list.order} of ${whole(list.total)}.` : "";
  note(section, `${list.meaning}${part} Choose one to see whom to invite.`);
  const named = (cell, item) => {
    chip(cell, item);
    note(cell, [item.event && item.starts !== null && spelt(item.starts), item.category && shortened(item.category, 40), seats(item)].filter(Boolean).join(" · "));
  };
  const expected = (cell, item) => note(cell.text(roughly(item.expected)), between(item, whole));
  const largest = d3.max(rows, (item) => (item.capacity === null ? going(item) + item.high : 0));
  table(section, rows, [
    { title: "Name", left: true, fill: named },
    ...(list === LISTS.events
      ? [
          textColumn("Going", "60px", (item) => whole(going(item))),
          { title: "More expected", width: "90px", fill: expected },
          spare({ title: "Turnout", width: "28%", fill: (cell, item) => drawTurnout(cell, item, largest) }),
        ]
      : [
          textColumn("People so far", "70px", (item) => whole(item.done)),
          meterColumn("Forecast for", "30%", (item) => item.forecasts, whole, { colour: () => data.colours[0] }),
        ]),
    rows.some(wordOfMouth) && spare(textColumn("Word of mouth", "76px", wordOfMouth)),
  ]);
  if (list === LISTS.events) explainTurnout(section, rows).classed("spare", true);
  if (rows.length < list.items.length) section.append("a").attr("class", "more").attr("href", list.href).text(`Show ${list.items.length < list.total ? "" : "all "}${whole(list.items.length)} ›`);
}

function showItem(item) {
  const [stage, panel] = explorer();
  heading(panel, item);
  const starts = item.event && item.starts !== null && `starts ${spelt(item.starts)}`;
  note(panel, [item.name && shortened(item.id, 200), item.category && shortened(item.category, 200), starts].filter(Boolean).join(" · "));
  figures(panel, [
    [item.event ? "going" : "people so far", whole(going(item))],
    item.event && ["more expected", roughly(item.expected)],
    item.capacity !== null && ["capacity", whole(item.capacity)],
    wordOfMouth(item) && ["word of mouth", wordOfMouth(item)],
  ]);
  if (item.event) {
    drawTurnout(panel, item, going(item) + item.high);
    panel.append("p").text(`Expect ${between(item, whole)} more people by ${spelt(Math.min(item.starts ?? Infinity, run.asOf + run.days * 864e5))}.`);
    explainTurnout(panel, [item]);
  }
  if (wordOfMouth(item)) {
    note(panel, "Word of mouth is the share of those so far who are put down to following a friend.");
    doubtInfluence(panel);
  }
  showAudience(stage, item);
}

function showAudience(stage, item) {
  stage.append("h2").text("Whom to invite");
  if (!item.audience.length) return note(stage, item.left === 0 ? "It is sold out." : "Nobody who may be contacted has a forecast for it.");
  note(stage, `The ${counted(item.audience.length, "person", "people")} likeliest to come within ${period(run.days)}, invited or not. Anyone who has come, has declined or may not be contacted is left out.`);
  note(stage, "Under each name are the plainest reasons. The model weighs more than these.");
  const named = (cell, row) => {
    chip(cell, row.person);
    giveReasons(cell, row);
  };
  table(stage, item.audience, [
    { ...textColumn("", "28px", (row) => item.audience.indexOf(row) + 1), left: true },
    { title: "Person", left: true, fill: named },
    meterColumn("Chance", "30%", (row) => row.probability, chance, { colour: () => data.colours[0] }),
  ]);
}

function giveReasons(cell, { friends, reasons, alike }) {
  if (alike) note(cell, `Has chosen ${counted(alike, "other")} in this category`);
  if (!friends) return alike || note(cell, "Forecast from their activity, and from what others are doing");
  const line = note(cell, "");
  const say = (text) => line.append("span").text(text);
  say(`${counted(friends, "friend")} went first: `);
  reasons.forEach((tie, place) => {
    if (place) say(", ");
    chip(line, { ...tie.source, colour: null });
    say(tie.evident ? ` (followed ${followed(tie)} times)` : " (no evidence of influence)");
  });
  if (friends > reasons.length) say(` and ${whole(friends - reasons.length)} more`);
}
