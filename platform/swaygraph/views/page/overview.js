// All that does not change: the totals, the rankings, and the model's quality.

const BASELINES = { "friend-count": "Counting friends", popularity: "Popularity", recommender: "Recommender" };
// Earlier versions judged only pairs with an active friend, after calibrating on them.
const judgedOnAll = "pairs" in run.metrics;

function showTotals() {
  const day = new Date(run.asOf).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  d3.select("#run").text(`Estimated influence as of ${day} · run ${run.id} · model ${run.model}`);
  figures(d3.select("#totals"), [
    ["people", whole(totals.people)],
    ["directed ties", whole(totals.ties)],
    ["communities", whole(totals.communities)],
    ...("auc" in run.metrics ? [[`forecast AUC, on ${whole(run.metrics.adopters)} actions`, run.metrics.auc.toFixed(2)]] : []),
  ]);
  const who = data.pages < totals.people
    ? `${whole(data.pages)} of ${whole(totals.people)} people have a page here: the most influential of each community on the map, and then of all.`
    : `All ${whole(totals.people)} people have a page here.`;
  d3.select("#coverage").text(`${who} A page has their ${limits.ties} strongest ties each way. Totals and rankings are over the whole graph.`);
}

function showRankings() {
  const [leaders, strongest] = [d3.select("#leaders"), d3.select("#strongest")];
  const found = ties.filter((tie) => tie.evident && tie.probability > 0);
  if (!found.length) return [leaders, strongest].forEach((card) => note(card, "No influence was found."));
  table(leaders, featured.filter((person) => person.evident && person.influence > 0).slice(0, limits.leaders), [
    chipColumn("Person"),
    textColumn("Community", "100px", (person) => person.community),
    textColumn("Ties", "64px", (person) => whole(person.reach)),
    meterColumn("Influence", "36%", (person) => person.influence, score),
  ]);
  table(strongest, found.slice(0, limits.leaders), [
    chipColumn("From", (tie) => tie.source),
    chipColumn("To", (tie) => tie.target),
    textColumn("Followed", "90px", evidence),
    meterColumn("Chance", "25%", (tie) => tie.probability, chance, (tie) => tie.source.colour),
  ]);
}

function showQuality() {
  const card = d3.select("#quality");
  for (const objection of run.objections) note(card, `Published past the quality gate. ${objection}`).classed("warning", true);
  if (run.verdict) note(card, run.verdict);
  if (run.withheld) note(card, `This run gives no forecasts. ${run.withheld}`).classed("warning", true);
  if (!("auc" in run.metrics)) return note(card, "Too little happened lately to test the model.");
  const which = judgedOnAll ? "all pairs of a known person and an open item" : "pairs with an active friend only, if there were any";
  note(card, `The model was fitted without the latest stretch of the data, and asked to forecast it. It is judged beside the baselines, on ${which}. That took in ${whole(run.metrics.adopters)} first actions.`);
  const rivals = Object.entries(run.baselines).filter(([name, metrics]) => name !== run.model && "auc" in metrics);
  const rows = [
    { ...run.metrics, label: `${run.model} (this model)`, colour: data.colours[0] },
    ...rivals.map(([name, metrics]) => ({ ...metrics, label: BASELINES[name] ?? name, colour: data.neutral })),
  ];
  for (const [key, title, meaning, format] of [
    ["auc", "Ranking (AUC)", "0.5 is a guess", (value) => value.toFixed(3)],
    ["average_precision", "Average precision", "higher is better", chance],
    ["log_loss", "Log loss", "lower is better", digits(3)],
  ]) {
    table(card, rows, [chipColumn(title), meterColumn(meaning, "58%", (row) => row[key], format)]);
  }
  if (!("exposed_auc" in run.metrics)) return;
  note(card, `${whole(run.metrics.exposed_adopters)} of those actions were on items that a friend had already done.`);
  table(card, rows, [chipColumn("AUC on such pairs"), meterColumn("0.5 is a guess", "58%", (row) => row.exposed_auc, (value) => value.toFixed(3))]);
}

function showCalibration() {
  const card = d3.select("#calibration");
  const bins = rowsOf(run.reliability).filter((bin) => bin.predicted > 0);
  if (!("auc" in run.metrics) || !bins.length) return note(card, "Too little happened lately to check.");
  const scaled = judgedOnAll ? "Their scale was set before this stretch began." : "The model's scale was set on this same stretch, so expect a looser fit in future.";
  note(card, `Forecasts in groups, from unlikely to likely. On the dashed line, things happen as often as forecast. ${scaled}`);
  const [width, height, left, bottom] = [580, 410, 62, 44];
  const values = bins.flatMap((bin) => [bin.predicted, bin.observed]);
  const [least, most] = d3.extent(values.filter((value) => value > 0));
  const wide = most / least > 30;
  const domain = wide ? [least / 1.5, Math.min(1, most * 1.5)] : [0, Math.min(1, most * 1.1)];
  const scale = wide ? d3.scaleLog : d3.scaleLinear;
  const [x, y] = [scale(domain, [left, width - 16]), scale(domain, [height - bottom, 8])];
  const powers = d3.range(-9, 1).flatMap((power) => [1, 3].map((step) => step * 10 ** power));
  const marks = wide ? powers.filter((tick) => tick >= domain[0] && tick <= domain[1]) : x.ticks(6);
  const format = numbers({ style: "percent", maximumSignificantDigits: 3 });
  const ticks = (axis) => axis.tickValues(marks).tickFormat((tick) => format(tick)).tickPadding(8);

  const svg = card.append("svg").attr("class", "chart").attr("viewBox", [0, 0, width, height]);
  svg.attr("role", "img").attr("aria-label", "Observed against forecast chance");
  svg.append("g").attr("transform", `translate(0,${height - bottom})`).call(ticks(d3.axisBottom(x)).tickSize(bottom + 8 - height));
  svg.append("g").attr("transform", `translate(${left},0)`).call(ticks(d3.axisLeft(y)).tickSize(left + 16 - width));
  label(svg, (width + left) / 2, height - 4, "Forecast chance");
  label(svg, (bottom - height) / 2, 11, "Share that happened").attr("transform", "rotate(-90)");
  const point = (bin) => [x(bin.predicted), y(Math.max(bin.observed, domain[0]))];
  const line = (points) => svg.append("polyline").attr("points", points).attr("fill", "none");
  line(domain.map((end) => [x(end), y(end)])).attr("stroke", data.neutral).attr("stroke-dasharray", "5 5");
  line(bins.map(point)).attr("stroke", data.colours[0]).attr("stroke-width", 2);
  svg.append("g").selectAll("circle").data(bins).join("circle")
    .attr("transform", (bin) => `translate(${point(bin)})`)
    .attr("r", 5)
    .attr("fill", (bin) => (bin.observed > 0 ? data.colours[0] : "#fff"))
    .attr("stroke", data.colours[0])
    .append("title")
    .text((bin) => `Forecast ${chance(bin.predicted)}, happened ${chance(bin.observed)}, over ${whole(bin.pairs)} pairs`);
}

showTotals();
showRankings();
showQuality();
showCalibration();
