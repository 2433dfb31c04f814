// The measures behind the verdict. A longer bar is always better.

// Earlier versions judged only pairs with an active friend, after calibrating on them.
const judgedOnAll = "pairs" in run.metrics;
const share = numbers({ style: "percent", maximumFractionDigits: 1, minimumFractionDigits: 1 });

/** One less the log loss over that of giving every pair the base rate. */
function errorRemoved({ adopters, pairs, log_loss }) {
  const rate = adopters / pairs;
  return 1 + log_loss / (rate * Math.log(rate) + (1 - rate) * Math.log(1 - rate));
}

function showMeasures() {
  if (!("auc" in run.metrics) || run.withheld) return;
  const pair = page.append("div").attr("class", "pair");
  const [quality, calibration] = [card(pair, "quality", "The test in detail"), card(pair, "calibration", "Do the chances come true?")];
  showQuality(quality);
  showCalibration(calibration);
}

function showQuality(section) {
  note(section, `The model was fitted without the latest stretch of the data, and asked to forecast it. The test rests on ${counted(run.metrics.adopters, "action")}. A longer bar is always better.`);
  if (!run.judged) note(section, "That is too few to rely on any figure here.").classed("warning", true);
  const rows = [
    { ...run.metrics, label: `${run.model} (this model)`, colour: data.colours[0] },
    ...Object.entries(run.rules).map(([name, metrics]) => ({ ...metrics, label: capitalised(name), colour: data.neutral })),
  ];
  const auc = { format: (value) => value.toFixed(3), least: 0.5, most: 1 };
  const measures = [
    { ...auc, title: "Ranking (AUC)", value: (row) => row.auc, meaning: "How often something that a person went on to do was ranked above a pair of person and item that came to nothing. The bar runs from a guess, 0.5, to 1." },
    { title: "Top picks (average precision)", value: (row) => row.average_precision, format: chance, meaning: "Going down the ranking, the share of picks so far that came true, averaged over those that did." },
    judgedOnAll && { title: "Accuracy of the chances", value: errorRemoved, format: share, meaning: "The part of the error (log loss) that is removed, compared with giving every pair the same chance." },
    "exposed_auc" in run.metrics && { ...auc, title: "Ranking, where a friend had gone first", value: (row) => row.exposed_auc, meaning: `The AUC on those pairs alone, which had ${whole(run.metrics.exposed_adopters)} of the actions.` },
  ];
  for (const { title, meaning, value, format, ...scale } of measures.filter(Boolean)) {
    section.append("h3").text(title);
    note(section, meaning);
    table(section, rows, [chipColumn("Forecaster"), meterColumn(title, "48%", value, format, scale)]);
  }
}

function showTrackRecord() {
  if (!data.trackRecord.length) return;
  const section = card(page, "record", "Track record");
  note(section, "The forecasts that earlier runs published, against what then happened. “Expected” is the sum of their chances.");
  const states = { provisional: " (provisional)", outage: " (gap in the log)" };
  const ofEvents = (text) => (past) => (past.events ? text(past) : "");
  table(section, data.trackRecord, [
    { ...textColumn("As of", null, (past) => spelt(past.as_of) + (states[past.state] ?? "")), left: true },
    spare(textColumn("Forecasts", null, (past) => whole(past.forecasts))),
    textColumn("Expected", null, (past) => whole(past.expected)),
    textColumn("Came true", null, (past) => whole(past.came_true)),
    spare(textColumn("Turnout in range", null, ofEvents((past) => `${chance(past.turnout_coverage)} of ${counted(past.events, "event")}`))),
    spare(textColumn("Mean miss, in people", null, ofEvents((past) => roughly(past.turnout_error)))),
  ]);
}

function showCalibration(section) {
  const bins = rowsOf(run.reliability).filter((bin) => bin.predicted > 0);
  if (!bins.length) return note(section, "Too little happened lately to check.");
  const scaled = judgedOnAll ? "Their scale was set before this stretch began." : "The model's scale was set on this same stretch, so expect a looser fit in future.";
  note(section, `Forecasts in groups, from unlikely to likely. On the dashed line, things happen as often as forecast. Above it they happen more often, and below it less. ${scaled}`);
  const { svg, width, height } = picture(section, (width) => Math.min(width, 520));
  const [left, bottom] = [66, 44];
  const values = bins.flatMap((bin) => [bin.predicted, bin.observed]);
  const [least, most] = d3.extent(values.filter((value) => value > 0));
  const wide = most / least > 30;
  const domain = wide ? [least / 1.5, Math.min(1, most * 1.5)] : [0, Math.min(1, most * 1.1)];
  const scale = wide ? d3.scaleLog : d3.scaleLinear;
  const [x, y] = [scale(domain, [left, width - 16]), scale(domain, [height - bottom, 8])];
  const powers = d3.range(-9, 1).flatMap((power) => (width < 450 ? [1] : [1, 3]).map((step) => step * 10 ** power));
  const marks = wide ? powers.filter((tick) => tick >= domain[0] && tick <= domain[1]) : x.ticks(6);
  const format = numbers({ style: "percent", maximumSignificantDigits: 3 });
  const ticks = (axis) => axis.tickValues(marks).tickFormat((tick) => format(tick)).tickPadding(8);

  svg.attr("class", "chart").attr("role", "img").attr("aria-label", "Observed against forecast chance");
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
