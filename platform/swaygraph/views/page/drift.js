// The mean values of the largest communities, period by period, and their forecast.

function showDrift() {
  const means = rowsOf(data.drift);
  if (!means.length) return;
  const section = card(page, "drift", "Where values are drifting");
  const groups = rowsOf(data.drifting).map((group) => ({ ...group, label: `Community ${group.id}` }));
  note(section, `The mean scores of the largest communities, wherever at least ${data.fewestScored} members have one. The dashed step is the forecast. No person's values are in this file.`);
  const legend = section.append("p").attr("class", "legend");
  for (const group of groups) chip(legend, group);
  const grid = section.append("div").attr("class", "multiples");
  for (const dimension of [...new Set(means.map((mean) => mean.dimension))].sort()) {
    const figure = grid.append("div");
    figure.append("h3").append("bdi").text(dimension.replaceAll("_", " "));
    drawDrift(figure, dimension, means.filter((mean) => mean.dimension === dimension), groups);
  }
}

function drawDrift(figure, dimension, means, groups) {
  const { svg, width, height } = picture(figure, () => 200);
  const [left, bottom] = [40, 26];
  const periods = [...new Set(means.map((mean) => mean.period))].sort((a, b) => a - b);
  const x = d3.scaleLinear(d3.extent(periods), [left + 8, width - 34]);
  const y = d3.scaleLinear(d3.extent(means, (mean) => mean.value), [height - bottom - 4, 8]).nice();
  const marks = periods.filter((_, at) => (periods.length - 1 - at) % Math.ceil(periods.length / 4) === 0);
  const month = { month: "short", year: "numeric" };
  const parts = new Set(marks.map((time) => spelt(time, month))).size < marks.length ? { dateStyle: "medium" } : month;

  svg.attr("class", "chart").attr("role", "img").attr("aria-label", `Mean ${dimension} by community and period`);
  svg.append("g").attr("transform", `translate(0,${height - bottom})`)
    .call(d3.axisBottom(x).tickValues(marks).tickFormat((time) => spelt(time, parts)).tickPadding(6));
  svg.append("g").attr("transform", `translate(${left},0)`).call(d3.axisLeft(y).ticks(5).tickSize(left + 26 - width));
  const point = (mean) => [x(mean.period), y(mean.value)];
  for (const group of groups) {
    const own = means.filter((mean) => mean.community === group.id);
    const pen = svg.append("g").attr("stroke", group.colour).attr("stroke-width", 1.8).attr("fill", "none");
    pen.append("polyline").attr("points", own.filter((mean) => !mean.forecast).map(point));
    if (own.at(-1)?.forecast) pen.append("polyline").attr("points", own.slice(-2).map(point)).attr("stroke-dasharray", "4 3");
    pen.selectAll("circle").data(own).join("circle")
      .attr("transform", (mean) => `translate(${point(mean)})`)
      .attr("r", 2.8)
      .attr("fill", (mean) => (mean.forecast ? "#fff" : group.colour))
      .append("title")
      .text((mean) => `${group.label}, ${spelt(mean.period)}: ${mean.forecast ? "forecast " : ""}${digits(3)(mean.value)}, over ${whole(mean.members)} members`);
  }
}

if (!run) {
  d3.select("body").selectAll(".search, .personal").remove();
  showDrift();
}
