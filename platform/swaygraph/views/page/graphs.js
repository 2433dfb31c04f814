// The pictures of the communities, and of one community's members.

const TIES_PER_MEMBER = 2;
const LINKS_PER_COMMUNITY = 2;
const MOST_LABELS = 24;

/** On one scale in every picture, so that a weak tie never looks strong for want of a stronger. */
const thickness = (probability) => 0.75 + 14 * probability ** 0.75;

/** A picture with its origin in the middle. `zoom` is 1 on a wide screen. */
function centred(parent) {
  const { svg, width, height } = picture(parent, (width) => (width < 600 ? 460 : 560));
  svg.attr("id", "graph").attr("role", "group").attr("viewBox", [-width / 2, -height / 2, width, height]);
  return { svg, width, height, zoom: Math.min(1, Math.sqrt((width * height) / 480_000)) };
}

/** Place nodes, which have a `room` radius, near those they are linked to, filling the stage. */
function arrange({ width, height }, nodes, edges, { distance, repulsion, pull }) {
  const simulation = d3
    .forceSimulation(nodes)
    .force("link", d3.forceLink(edges).distance(distance))
    .force("charge", d3.forceManyBody().strength(-repulsion))
    .force("x", d3.forceX().strength(pull / 2))
    .force("y", d3.forceY().strength(pull))
    .stop()
    .tick(250);
  const reach = Math.min(1, 0.25 + nodes.length / 8); // a few nodes stay together
  const ends = (node, size) => size / 2 - node.room - 6;
  for (const [axis, size] of [["x", width], ["y", height]]) {
    const spread = d3.scaleLinear(d3.extent(nodes, (node) => node[axis]), [-reach, reach]);
    for (const node of nodes) node[axis] = spread(node[axis]) * ends(node, size);
  }
  for (const name of ["link", "charge", "x", "y"]) simulation.force(name, null);
  simulation.force("collide", d3.forceCollide((node) => node.room).iterations(3));
  for (let turn = 0; turn < 120; turn++) {
    simulation.tick();
    for (const node of nodes) {
      node.x = Math.max(-ends(node, width), Math.min(ends(node, width), node.x));
      node.y = Math.max(-ends(node, height), Math.min(ends(node, height), node.y));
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

/** Someone who may not be contacted is a ring. */
function disc(marks) {
  return marks.append("circle").attr("r", (node) => node.r)
    .attr("fill", ({ subject }) => (subject.barred ? "#fff" : subject.colour))
    .attr("stroke", ({ subject }) => (subject.barred ? subject.colour : "#fff"))
    .attr("stroke-width", ({ subject }) => (subject.barred ? 2.5 : 1.5));
}

/** Edges between nodes, from links between their subjects. A `weight` is from 0 to 1. */
function edgesOf(found, nodes, weight, title) {
  const nodeOf = new Map(nodes.map((node) => [node.subject, node]));
  return found.map((link) => ({
    source: nodeOf.get(link.source),
    target: nodeOf.get(link.target),
    width: thickness(weight(link)),
    opacity: 0.3 + 0.4 * Math.sqrt(weight(link)),
    title: `${spokenName(link.source)} → ${spokenName(link.target)}: ${title(link)}`,
  }));
}

function drawCommunities(parent) {
  const stage = centred(parent);
  const area = 0.24 * stage.width * stage.height;
  const everyone = d3.sum(communities, (community) => community.size);
  const nodes = communities.map((subject) => {
    const r = Math.max(12, Math.min(125, Math.sqrt((area * subject.size) / everyone / Math.PI)));
    return { subject, r, room: r + 12 * stage.zoom + r / 5, title: `${subject.label}: ${counted(subject.size, "person", "people")}` };
  });
  const strongest = communities.flatMap((community) => linksInto(community).slice(0, LINKS_PER_COMMUNITY));
  const heaviest = Math.max(1, ...strongest.map((link) => link.weight));
  const edges = edgesOf(strongest, nodes, (link) => (0.45 * stage.zoom * link.weight) / heaviest, (link) => `${score(link.weight)} over ${counted(link.ties, "tie")}`);
  arrange(stage, nodes, edges, { distance: (edge) => edge.source.room + edge.target.room, repulsion: 900, pull: 0.16 });

  const marks = drawNetwork(stage.svg, nodes, edges);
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
  const text = label(mark, 0, y + 4, r < 56 ? subject.id : subject.label, "tag");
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

function drawMembers(parent, members) {
  const stage = centred(parent);
  const [largest, gap] = members.length > 80 ? [19, 12] : [24, 18];
  const size = d3.scaleSqrt([0, members[0]?.influence || 1], [3, largest * stage.zoom]);
  const nodes = members.map((subject) => {
    const r = size(subject.influence);
    return { subject, r, room: r + gap * stage.zoom, title: `${described(subject)}: influence ${score(subject.influence)}` };
  });
  const shown = new Set(members);
  const strongest = members.flatMap((member) =>
    member.incoming.filter((tie) => shown.has(tie.source) && tie.evident).slice(0, TIES_PER_MEMBER),
  );
  if (!strongest.length) note(parent, "No tie among them has evidence of influence.");
  const edges = edgesOf(strongest, nodes, (tie) => tie.probability, (tie) => chance(tie.probability));
  arrange(stage, nodes, edges, { distance: 40, repulsion: 160, pull: 0.22 });
  disc(drawNetwork(stage.svg, nodes, edges));
  labelWhereClear(stage, nodes.slice(0, MOST_LABELS * stage.zoom ** 2));
}

function labelWhereClear({ svg, width }, nodes) {
  const [group, taken] = [svg.append("g").attr("class", "labels"), []];
  for (const node of nodes) {
    const text = label(group, node.x, node.y + node.r + 13, spokenName(node.subject), null, "middle", 170);
    const half = text.node().getComputedTextLength() / 2 + 3;
    const box = { x: Math.max(half - width / 2, Math.min(width / 2 - half, node.x)), y: node.y + node.r, half };
    if (taken.some((other) => Math.abs(other.x - box.x) < other.half + half && Math.abs(other.y - box.y) < 14)) text.remove();
    else taken.push(box);
    text.attr("x", box.x);
  }
}
