// One person's ties, as fans: who influences them, whom they influence, and whom they go with.

const ROW = 58;
const HEADING = 34;
const WIDE = 720;

function fansOf(person) {
  const following = (title, all, ties, end) => ({
    title,
    part: all > limits.ties ? `strongest ${limits.ties} of ${whole(all)}` : "",
    rows: ties.slice(0, limits.ties).map((tie) => ({
      subject: tie[end],
      value: tie.probability,
      toward: end === "source" ? "hub" : "rim",
      colour: tie.evident ? tie.source.colour : "#cbd2dd",
      lines: [`followed ${followed(tie)} times`, tie.evident ? tie.low !== null && `90% range ${between(tie, chance)}` : "no evidence of influence"],
    })),
  });
  const together = person.companions.map((tie) => ({ subject: tie.source, value: tie.together, colour: "#5d6879", lines: ["neither is seen to lead"] }));
  return [
    following("Influenced by", person.heard, person.incoming, "source"),
    following("Influences", person.reach, person.outgoing, "target"),
    { title: "Goes together with", part: "", rows: together },
  ];
}

/** With room, the first two fans share a hub, and influence flows from left to right. */
function drawPerson(parent, person) {
  const [incoming, outgoing, together] = fansOf(person);
  const tall = (fans) => HEADING + 14 + ROW * Math.max(1, ...fans.map((fan) => fan.rows.length));
  let bands;
  const { svg, width } = picture(parent, (width) => {
    bands = width < WIDE ? [[incoming], [outgoing]] : [[incoming, outgoing]];
    if (together.rows.length) bands.push([together]);
    return d3.sum(bands, tall);
  });
  svg.attr("id", "graph").attr("role", "group");
  const narrow = width < WIDE;
  const reach = narrow ? width * 0.42 : width * 0.25;
  let top = 0;
  for (const band of bands) {
    const hub = { x: narrow ? 15 : width / 2, y: top + (HEADING + tall(band) - 14) / 2, r: narrow ? 14 : 30 };
    for (const fan of band) {
      const side = !narrow && fan === incoming ? -1 : 1;
      const heading = label(svg, narrow ? 0 : hub.x + side * (reach - 10), top + 18, fan.title, "strong", side < 0 ? "end" : "start");
      heading.append("tspan").attr("class", "soft").attr("dx", 8).text(fan.part);
      drawFan(svg, fan.rows, hub, side, reach, width - hub.x - reach - 18);
    }
    disc(svg.append("g").datum({ subject: person, r: hub.r })).attr("cx", hub.x).attr("cy", hub.y);
    if (!narrow) label(svg, hub.x, hub.y + hub.r + 24, person.label, "strong", "middle", 110);
    top += tall(band);
  }
}

function drawFan(svg, rows, hub, side, reach, room) {
  const [outward, inward] = side < 0 ? ["end", "start"] : ["start", "end"];
  if (!rows.length) label(svg, hub.x + side * reach, hub.y + 4, "Nobody", "soft", outward);
  const ribbons = svg.append("g").attr("class", "ribbons").attr("fill", "none");
  const nodes = rows.map((row, place) => {
    const offset = place - (rows.length - 1) / 2;
    const node = { ...row, r: 10, x: hub.x + side * reach, y: hub.y + offset * ROW, title: described(row.subject) };
    drawRibbon(ribbons, row, { x: node.x - side * 13, y: node.y }, { x: hub.x + side * (hub.r + 6), y: hub.y + offset * 9 });
    return node;
  });
  const marks = drawNetwork(svg, nodes, []).on("pointerenter", null);
  disc(marks);
  marks.each(({ subject, value, lines, y }, at, elements) => {
    const mark = d3.select(elements[at]);
    const details = [...lines, subject.barred && BARRED].filter(Boolean);
    const top = 4 - 6.5 * details.length;
    const name = subject.namesake ? `${shortened(subject.label, 14)} (${subject.id})` : subject.label;
    label(mark, side * 17, top, name, "strong", outward, room);
    details.forEach((text, line) => label(mark, side * 17, top + 13 * (line + 1), text, text === BARRED ? "barred" : "soft", outward, room));
    const clear = 5 + thickness(value) / 2;
    label(mark, -side * 16, y > hub.y ? clear + 10 : -clear, chance(value), "strong", inward);
  });
}

/** An arrow `toward` one end. Going together has no direction, and is a dotted line. */
function drawRibbon(group, { value, colour, toward }, rim, hub) {
  const [from, to] = toward === "hub" ? [rim, hub] : [hub, rim];
  const [width, middle] = [thickness(value), (from.x + to.x) / 2];
  const tip = toward ? Math.sign(to.x - from.x) * (5 + width / 2) : 0;
  const ribbon = group.append("g").attr("opacity", 0.65);
  const line = ribbon.append("path").attr("stroke", colour).attr("stroke-width", width);
  line.attr("d", `M${from.x},${from.y}C${middle},${from.y} ${middle},${to.y} ${to.x - tip},${to.y}`);
  if (!toward) return line.attr("stroke-dasharray", `0 ${2 * width + 2}`).attr("stroke-linecap", "round");
  ribbon.append("path").attr("d", `M${to.x},${to.y}l${-tip},${-2.5 - width / 2}v${5 + width}Z`).attr("fill", colour);
}
