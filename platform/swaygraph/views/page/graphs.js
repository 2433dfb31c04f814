// The three pictures: the communities, one community's members, and one person's ties.

const WIDTH = 912;
const HEIGHT = 590;
const TIES_PER_MEMBER = 2;
const LINKS_PER_COMMUNITY = 2;
const MOST_LABELS = 24;

function stage() {
  const svg = d3.select("#graph").attr("viewBox", [-WIDTH / 2, -HEIGHT / 2, WIDTH, HEIGHT]);
  svg.selectChildren().remove();
  return svg;
}

function label(parent, x, y, text, kind, anchor = "middle") {
  return parent.append("text").attr("x", x).attr("y", y).attr("class", kind).attr("text-anchor", anchor).text(text);
}

/** Place nodes, which have a `room` radius, near those they are linked to, filling the stage. */
function arrange(nodes, edges, { distance, repulsion, pull }) {
  const simulation = d3
    .forceSimulation(nodes)
    .force("link", d3.forceLink(edges).distance(distance))
    .force("charge", d3.forceManyBody().strength(-repulsion))
    .force("x", d3.forceX().strength(pull / 2))
    .force("y", d3.forceY().strength(pull))
    .stop()
    .tick(250);
  const reach = Math.min(1, 0.25 + nodes.length / 8); // a few nodes stay together
  const ends = (node, size) => size / 2 - node.room - 14;
  for (const [axis, size] of [["x", WIDTH], ["y", HEIGHT]]) {
    const spread = d3.scaleLinear(d3.extent(nodes, (node) => node[axis]), [-reach, reach]);
    for (const node of nodes) node[axis] = spread(node[axis]) * ends(node, size);
  }
  for (const name of ["link", "charge", "x", "y"]) simulation.force(name, null);
  simulation.force("collide", d3.forceCollide((node) => node.room).iterations(3));
  for (let turn = 0; turn < 120; turn++) {
    simulation.tick();
    for (const node of nodes) {
      node.x = Math.max(-ends(node, WIDTH), Math.min(ends(node, WIDTH), node.x));
      node.y = Math.max(-ends(node, HEIGHT), Math.min(ends(node, HEIGHT), node.y));
    }
  }
}

/** A curved arrow from the rim of one node to the rim of another, as one filled shape. */
function arrow({ source, target, width }) {
  const [dx, dy] = [target.x - source.x, target.y - source.y];
  const bend = { x: source.x + dx / 2 - dy * 0.12, y: source.y + dy / 2 + dx * 0.12 };
  const near = (node, along, across) => {
    const length = Math.hypot(bend.x - node.x, bend.y - node.y);
    const [ux, uy] = [(bend.x - node.x) / length, (bend.y - node.y) / length];
    return [node.x + ux * (node.r + along) - uy * across, node.y + uy * (node.r + along) + ux * across];
  };
  const [half, head] = [width / 2, 5 + width];
  const middle = (side) => [bend.x - (dy * side) / Math.hypot(dx, dy), bend.y + (dx * side) / Math.hypot(dx, dy)];
  return `M${near(source, 1, half)}Q${middle(half)} ${near(target, head + 2, -half)}
    L${near(target, head + 2, -half - head / 3)}L${near(target, 2, 0)}L${near(target, head + 2, half + head / 3)}
    L${near(target, head + 2, half)}Q${middle(-half)} ${near(source, 1, -half)}Z`;
}

/** Draw nodes and arrows. Pointing at a node fades all that does not touch it. */
function drawNetwork(svg, nodes, edges) {
  const arrows = svg.append("g").selectAll("path").data(edges).join("path");
  arrows.attr("d", arrow).attr("fill", (edge) => edge.source.subject.colour).attr("fill-opacity", (edge) => edge.opacity);
  arrows.append("title").text((edge) => edge.title);
  const marks = svg.append("g").selectAll("a").data(nodes).join("a");
  marks.attr("href", (node) => node.subject.href).attr("transform", (node) => `translate(${node.x},${node.y})`);
  marks.append("title").text((node) => node.title);
  marks.on("pointerenter", (_, node) => {
    const touching = edges.filter((edge) => edge.source === node || edge.target === node);
    const lit = new Set([node, ...touching, ...touching.flatMap((edge) => [edge.source, edge.target])]);
    for (const drawn of [arrows, marks]) drawn.classed("faded", (part) => !lit.has(part));
  });
  marks.on("pointerleave", () => svg.selectAll(".faded").classed("faded", false));
  return marks;
}

function disc(marks) {
  return marks.append("circle").attr("r", (node) => node.r).attr("fill", (node) => node.subject.colour).attr("stroke", "#fff").attr("stroke-width", 1.5);
}

/** Edges between nodes, from links between their subjects, as heavy as their share of the heaviest. */
function edgesOf(found, nodes, weight, widest, title) {
  const nodeOf = new Map(nodes.map((node) => [node.subject, node]));
  const heaviest = d3.max(found, weight) || 1;
  return found.map((link) => ({
    source: nodeOf.get(link.source),
    target: nodeOf.get(link.target),
    width: 0.5 + widest * (weight(link) / heaviest) ** 0.75,
    opacity: 0.3 + 0.4 * Math.sqrt(weight(link) / heaviest),
    title: `${link.source.label} → ${link.target.label}: ${title(link)}`,
  }));
}

function drawCommunities() {
  const svg = stage();
  const area = 0.24 * WIDTH * HEIGHT;
  const everyone = d3.sum(communities, (community) => community.size);
  const nodes = communities.map((subject) => {
    const r = Math.max(12, Math.min(125, Math.sqrt((area * subject.size) / everyone / Math.PI)));
    return { subject, r, room: r + 12 + r / 5, title: `${subject.label}: ${counted(subject.size, "person", "people")}` };
  });
  const strongest = communities.flatMap((community) => linksInto(community).slice(0, LINKS_PER_COMMUNITY));
  const edges = edgesOf(strongest, nodes, (link) => link.weight, 8, (link) => `${score(link.weight)} over ${counted(link.ties, "tie")}`);
  arrange(nodes, edges, { distance: (edge) => edge.source.room + edge.target.room, repulsion: 900, pull: 0.16 });

  const marks = drawNetwork(svg, nodes, edges);
  disc(marks).attr("fill", (node) => d3.interpolateRgb("#fff", node.subject.colour)(0.1)).attr("stroke", (node) => node.subject.colour).attr("stroke-opacity", 0.5);
  marks.each((node, at, elements) => {
    const mark = d3.select(elements[at]);
    drawDots(mark.append("g"), node.subject, node.r);
    drawTag(mark, node);
  });
}

/** The name sits inside the bubble, clear of the arrows. A small bubble has room for its number. */
function drawTag(mark, { subject, r }) {
  const y = Math.max(0, r * 0.72 - 9);
  const tag = mark.append("rect").attr("fill", subject.colour).attr("stroke", "#fff").attr("rx", 10);
  const text = label(mark, 0, y + 4, r < 48 ? subject.id : subject.label, "tag");
  const width = Math.max(20, text.node().getComputedTextLength() + 14);
  tag.attr("x", -width / 2).attr("y", y - 10).attr("width", width).attr("height", 20);
}

function linksInto(community) {
  const crossing = links.filter((link) => link.target === community && link.weight > 0);
  return d3.sort(crossing, (link) => -link.weight);
}

function drawDots(group, community, radius) {
  const members = community.members.slice(0, Math.min(limits.members, Math.max(3, radius ** 2 / 22)));
  if (!members.length) return;
  const size = d3.scaleSqrt([0, featured[0].influence || 1], [1, 7]);
  const dots = d3.packSiblings(members.map((member) => ({ r: size(member.influence) })));
  const scale = (0.92 * radius) / d3.packEnclose(dots).r;
  group.selectAll("circle").data(dots).join("circle")
    .attr("cx", (dot) => dot.x * scale)
    .attr("cy", (dot) => dot.y * scale)
    .attr("r", (dot) => dot.r * scale * 0.84)
    .attr("fill", community.colour)
    .attr("fill-opacity", (_, place) => (place < 3 ? 1 : 0.6));
}

function drawMembers(members) {
  const svg = stage();
  const size = d3.scaleSqrt([0, members[0]?.influence || 1], [3, members.length > 80 ? 19 : 24]);
  const nodes = members.map((subject) => {
    const r = size(subject.influence);
    return { subject, r, room: r + (members.length > 80 ? 12 : 18), title: `${subject.label}: influence ${score(subject.influence)}` };
  });
  const shown = new Set(members);
  const strongest = members.flatMap((member) =>
    member.incoming.filter((tie) => shown.has(tie.source) && tie.probability > 0).slice(0, TIES_PER_MEMBER),
  );
  const edges = edgesOf(strongest, nodes, (tie) => tie.probability, 5, (tie) => chance(tie.probability));
  arrange(nodes, edges, { distance: 40, repulsion: 160, pull: 0.22 });
  disc(drawNetwork(svg, nodes, edges));
  labelWhereClear(svg.append("g").attr("class", "labels"), nodes.slice(0, MOST_LABELS));
}

function labelWhereClear(group, nodes) {
  const taken = [];
  for (const node of nodes) {
    const text = label(group, node.x, node.y + node.r + 13, shortened(node.subject.label));
    const half = text.node().getComputedTextLength() / 2 + 3;
    const box = { x: Math.max(half - WIDTH / 2, Math.min(WIDTH / 2 - half, node.x)), y: node.y + node.r, half };
    if (taken.some((other) => Math.abs(other.x - box.x) < other.half + half && Math.abs(other.y - box.y) < 14)) text.remove();
    else taken.push(box);
    text.attr("x", box.x);
  }
}

function drawPerson(person) {
  const svg = stage();
  const centre = { subject: person, x: 0, y: 14, r: 36, title: person.label };
  const sides = [
    { sign: -1, title: "Influenced by", end: "source", all: person.heard, ties: person.incoming.slice(0, limits.ties) },
    { sign: 1, title: "Influences", end: "target", all: person.reach, ties: person.outgoing.slice(0, limits.ties) },
  ];
  const strongest = d3.max(sides.flatMap((side) => side.ties), (tie) => tie.probability) || 1;
  const ribbons = svg.append("g").attr("fill", "none");
  const nodes = sides.flatMap(({ sign, title, end, all, ties }) => {
    const heading = label(svg, sign * 240, 32 - HEIGHT / 2, title, "strong");
    heading.append("tspan").attr("class", "soft").attr("dx", 8).text(all > ties.length ? `strongest ${ties.length} of ${whole(all)}` : "");
    if (!ties.length) label(svg, sign * 240, 18, "Nobody", "soft");
    return ties.map((tie, place) => {
      const offset = place - (ties.length - 1) / 2;
      const node = { subject: tie[end], tie, sign, r: 11, x: sign * 240, y: centre.y + offset * 63, title: tie[end].label };
      drawRibbon(ribbons, node, { x: sign * 44, y: centre.y + offset * 9 }, 1 + (11 * tie.probability) / strongest);
      return node;
    });
  });
  const marks = drawNetwork(svg, [centre, ...nodes], []).on("pointerenter", null);
  disc(marks);
  label(svg, 0, centre.y + 62, shortened(person.label, 18), "strong");
  marks.filter((node) => node.tie).each(({ subject, tie, sign, y }, at, elements) => {
    const [mark, anchor] = [d3.select(elements[at]), sign < 0 ? "end" : "start"];
    const details = [`followed ${evidence(tie)} times`, interval(tie) && `90% range ${interval(tie)}`].filter(Boolean);
    const top = 4 - 7 * details.length;
    label(mark, sign * 20, top, shortened(subject.label), "strong", anchor);
    details.forEach((text, line) => label(mark, sign * 20, top + 14 * (line + 1), text, "soft", anchor));
    label(mark, -sign * 20, y > centre.y ? 22 : -13, chance(tie.probability), "strong", sign < 0 ? "start" : "end");
  });
}

/** Influence flows from left to right, in the colour of its source. */
function drawRibbon(group, node, hub, width) {
  const rim = { x: node.x - node.sign * (node.r + 3), y: node.y };
  const [from, to] = node.sign < 0 ? [rim, hub] : [hub, rim];
  const [middle, tip] = [(from.x + to.x) / 2, 5 + width / 2];
  const ribbon = group.append("g").attr("opacity", 0.5);
  ribbon.append("path")
    .attr("d", `M${from.x},${from.y}C${middle},${from.y} ${middle},${to.y} ${to.x - tip + 0.5},${to.y}`)
    .attr("stroke", node.tie.source.colour)
    .attr("stroke-width", width);
  ribbon.append("path")
    .attr("d", `M${to.x},${to.y}l${-tip},${-2.5 - width / 2}v${5 + width}Z`)
    .attr("fill", node.tie.source.colour);
}
