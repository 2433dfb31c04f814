// The map, and the pages of a community and of a person.

/** A card of two parts: a panel of facts, and a wide stage beside it. */
function explorer() {
  const section = card(page, "explorer");
  const panel = section.append("div").attr("id", "panel");
  return [section.append("div").attr("id", "stage"), panel];
}

function heading(parent, subject) {
  parent.append("h2").attr("tabindex", -1).text(shortened(subject.label, 200)).call(markContact, subject);
}

function doubtInfluence(parent) {
  if (!run.swayed) note(parent, "This run found no clear sign of influence, so shared taste may explain these figures.").classed("warning", true);
}

function showMap() {
  if (!communities.length) return;
  const [stage, panel] = explorer();
  panel.append("h2").text("Communities");
  const part = communities.length < totals.communities ? `These are the ${communities.length} largest of ${whole(totals.communities)} communities. ` : "";
  note(panel, "Groups of people who know each other better than they know the rest.");
  note(stage, `${part}Dots are top members, and arrows the ${LINKS_PER_COMMUNITY} strongest influences on each group. Choose one to open it.`);
  doubtInfluence(stage);
  drawCommunities(stage);
  figures(panel, [["people", whole(totals.people)], ["one-way ties", whole(totals.ties)], ["communities", whole(totals.communities)]]);
  const leader = (cell, { members }) => members.filter((member) => member.evident).slice(0, 1).forEach((member) => chip(cell, { ...member, colour: null }));
  table(panel, communities.slice(0, 12), [
    { ...chipColumn(communities.length > 12 ? "The 12 largest" : "Community"), width: "120px" },
    { title: "Led by", left: true, fill: leader },
    textColumn("People", "60px", (community) => whole(community.size)),
  ]);
  const bridges = d3.sort(communities.flatMap(linksInto), (link) => -link.weight).slice(0, Math.max(0, Math.min(4, 11 - communities.length)));
  if (!bridges.length) return;
  panel.append("h3").text("Most influence across communities");
  table(panel, bridges, [
    chipColumn("From", (link) => link.source),
    chipColumn("To", (link) => link.target),
    textColumn("Sum", "58px", (link) => score(link.weight)),
  ]);
}

function showRankings() {
  if (!totals.ties) return;
  const pair = page.append("div").attr("class", "pair");
  const [leaders, strongest] = [card(pair, "leaders", "Top influencers"), card(pair, "strongest", "Strongest ties")];
  const found = ties.filter((tie) => tie.evident && tie.probability > 0);
  if (!found.length) return [leaders, strongest].forEach((section) => note(section, "No tie has evidence of influence."));
  note(leaders, "How many others a person is expected to bring along when they do something.");
  doubtInfluence(leaders);
  table(leaders, featured.filter((person) => person.evident && person.influence > 0).slice(0, limits.leaders), [
    chipColumn("Person"),
    spare(textColumn("Community", "100px", (person) => person.community)),
    spare(textColumn("Ties", "64px", (person) => whole(person.reach))),
    meterColumn("Influence", "36%", (person) => person.influence, score),
  ]);
  note(strongest, "The chance that the first person's doing something brings the second to do it too.");
  doubtInfluence(strongest);
  table(strongest, found.slice(0, limits.leaders), [
    chipColumn("From", (tie) => tie.source),
    chipColumn("To", (tie) => tie.target),
    spare(textColumn("Followed", "90px", followed)),
    textColumn("Chance", "64px", (tie) => chance(tie.probability)),
  ]);
}

function showCommunity(community) {
  const members = community.members.slice(0, limits.members);
  const [stage, panel] = explorer();
  heading(panel, community);
  figures(panel, [["people", whole(community.size)], ["mean influence", score(community.influence)]]);
  table(panel, members.slice(0, 8), [chipColumn("Top members"), meterColumn("Influence", "140px", (person) => person.influence, score)]);
  const outside = linksInto(community).slice(0, 3);
  if (outside.length) {
    table(panel, outside, [
      chipColumn("Influenced by", (link) => link.source),
      meterColumn("Summed chance", "140px", (link) => link.weight, score, { colour: (link) => link.source.colour }),
    ]);
  }
  const part = members.length < community.size ? `The ${members.length} most influential of ${whole(community.size)} members` : "All members";
  const rings = members.some((member) => member.barred) ? " A ring is someone who may not be contacted." : "";
  note(stage, `${part}, sized by influence. Arrows are the ${TIES_PER_MEMBER} strongest influences on each, of those with evidence.${rings} Choose a person to open their page.`);
  doubtInfluence(stage);
  drawMembers(stage, members);
}

function showPerson(person) {
  const tied = person.heard + person.reach > 0;
  const [stage, panel] = tied ? explorer() : [null, card(page, "panel")];
  heading(panel, person);
  const place = totals.ties && (tied ? person.community !== null && `Community ${person.community}` : "No ties");
  note(panel, [person.name && shortened(person.id, 200), place].filter(Boolean).join(" · "));
  if (tied) {
    figures(panel, [
      ["influence", score(person.influence)],
      person.rank && [`rank of ${whole(totals.people)}`, whole(person.rank)],
      ["susceptibility", chance(person.susceptibility)],
      person.brought !== null && ["actions brought", score(person.brought)],
      person.networkValue !== null && ["network value", score(person.networkValue)],
    ]);
  }
  showForecasts(panel.append("div").attr("id", "forecasts"), person);
  if (!tied) return;
  const worth = person.brought === null ? "" : ` Actions brought are others' past actions that are put down to them. Network value is what others are expected to spend because of them in ${period(run.days)}, or with no prices, how many actions.`;
  note(panel, `Influence is how many others they are expected to bring along. Susceptibility is the mean chance that one of their ties brings them along.${worth}`);
  note(stage, "An arrow gives the chance that one person's doing something brings the other along. It is grey where the tie has no evidence of its own. “Followed” counts all that the second did after the first, for whatever reason.");
  if (person.companions.length) note(stage, "A dotted line gives the chance that the two go together, which is not counted as influence.");
  doubtInfluence(stage);
  drawPerson(stage, person);
}

function showForecasts(parent, person) {
  parent.append("h3").text(`Likely in the next ${period(run.days)}`);
  if (!person.forecasts.length) return note(parent, run.withheld ?? "There is nothing open to forecast.");
  table(parent, person.forecasts, [
    { title: "Item", left: true, fill: (cell, { item }) => chip(cell, item).append("small").text(item.category && shortened(item.category, 40)) },
    meterColumn("Chance", "32%", (row) => row.probability, chance, { colour: () => person.colour ?? data.colours[0] }),
  ]);
}
