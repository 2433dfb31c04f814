// The first page: can this be trusted, whom to invite, who sways whom, and then the statistics.

const LISTED_FIRST = 5;

function showSummary() {
  showVerdict();
  const lists = page.append("div").attr("id", "lists");
  for (const list of Object.values(LISTS)) if (list.items.length) showList(list, lists, totals.ties ? LISTED_FIRST : 2 * LISTED_FIRST);
  showMap();
  showRankings();
  showWordOfMouth();
  showTrackRecord();
  showMeasures();
  showDrift();
}

function showVerdict() {
  const section = card(page, "verdict");
  const findings = section.append("div").attr("class", "findings").selectAll("div").data(data.verdict).join("div");
  findings.attr("class", (finding) => finding.tone);
  findings.append("h2").attr("tabindex", -1).text((finding) => finding.question);
  findings.append("p").attr("class", "answer").text((finding) => finding.answer);
  note(findings, (finding) => finding.reason);
  if (!data.cautions.length) return;
  section.append("ul").attr("id", "cautions").attr("aria-label", "Cautions").selectAll("li").data(data.cautions).join("li").text((caution) => caution);
}

function showWordOfMouth() {
  if (!data.shares.length) return;
  const section = card(page, "shares", "Word of mouth");
  note(section, "The share of first actions that is put down to following a friend, in all and in the largest categories. Some of those people would have come later anyway.");
  doubtInfluence(section);
  table(section, data.shares, [
    chipColumn("Category", (row) => ({ label: row.by === "all" ? "Everything" : titled("Category", row.group) })),
    spare(textColumn("Actions", "100px", (row) => whole(row.actions))),
    textColumn("95% range", "120px", (row) => between(row, chance)),
    meterColumn("Share", "33%", (row) => row.share, chance, { colour: () => data.colours[0], most: 1 }),
  ]);
}

function describeFile() {
  d3.select("#run").text(`Data as of ${spelt(run.asOf, { dateStyle: "long" })} · ${counted(totals.people, "person", "people")} · run ${run.id} · model ${run.model}`);
  const who = featured.length < totals.people
    ? `${whole(featured.length)} of ${whole(totals.people)} people have a page here: the most influential of each community on the map, then those in an audience, and then the rest by influence.`
    : `All ${whole(totals.people)} people have a page here.`;
  const bounds = totals.ties ? ` A page has their ${limits.ties} strongest ties each way, and up to ${limits.companions} people whom they go with.` : "";
  const open = totals.events + totals.others;
  const what = open ? ` ${listed.length < open ? `${whole(listed.length)} of` : "All"} ${whole(open)} open items with forecasts have a page, with up to ${limits.audience} people to invite.` : "";
  d3.select("#coverage").text(`${who}${bounds}${what} Totals and rankings are over the whole graph.`);
}

describeFile();
