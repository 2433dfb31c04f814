// The map, the pages that it opens into, and the search. The address's #fragment names the view.

const MOST_MATCHES = 8;
const everything = { label: "All communities", href: "#map" };

/** Returns the emptied side panel. */
function frame(trail, caption) {
  d3.select("#trail").selectAll("a").data([everything, ...trail]).join("a").attr("href", (step) => step.href).text((step) => step.label);
  d3.select("#caption").text(caption);
  const panel = d3.select("#panel").property("scrollTop", 0);
  panel.selectChildren().remove();
  return panel;
}

function showMap() {
  const part = communities.length < totals.communities ? `The ${communities.length} largest of ${whole(totals.communities)} communities. ` : "";
  const panel = frame([], `${part}Dots are top members. Arrows are the ${LINKS_PER_COMMUNITY} strongest influences on a community. Click to open.`);
  drawCommunities();
  panel.append("h2").text("Communities");
  if (!communities.length) {
    label(d3.select("#graph"), 0, 0, "There are no ties, so there are no communities. Search for a person to see their forecasts.");
    d3.select("#caption").text("");
    return note(panel, "None were found.");
  }
  note(panel, "Groups of people who know each other better than they know the rest.");
  table(panel, communities, [
    { ...chipColumn("Community"), width: "124px" },
    { title: "Led by", left: true, fill: (cell, { members: [leader] }) => leader && cell.append("a").attr("href", leader.href).text(leader.label) },
    textColumn("People", "64px", (community) => whole(community.size)),
  ]);
  const bridges = d3.sort(communities.flatMap(linksInto), (link) => -link.weight).slice(0, 4);
  if (!bridges.length) return;
  panel.append("h3").text("Most influence across communities");
  table(panel, bridges, [
    chipColumn("From", (link) => link.source),
    chipColumn("To", (link) => link.target),
    textColumn("Sum", "58px", (link) => score(link.weight)),
  ]);
}

function showCommunity(community) {
  const members = community.members.slice(0, limits.members);
  const part = members.length < community.size ? `The ${members.length} most influential of ${whole(community.size)} members` : "All members";
  const panel = frame([community], `${part}, sized by influence, each with up to ${TIES_PER_MEMBER} of the strongest influences on them. Click a person to open their page.`);
  drawMembers(members);
  panel.append("h2").text(community.label);
  figures(panel.append("dl"), [["people", whole(community.size)], ["mean influence", score(community.influence)]]);
  table(panel, members.slice(0, 8), [chipColumn("Top members"), meterColumn("Influence", "140px", (person) => person.influence, score)]);
  const outside = linksInto(community).slice(0, 3);
  if (outside.length) {
    table(panel, outside, [
      chipColumn("Influenced by", (link) => link.source),
      meterColumn("Summed chance", "140px", (link) => link.weight, score, (link) => link.source.colour),
    ]);
  }
}

function showPerson(person) {
  const community = communityById.get(person.community);
  const panel = frame(
    community ? [community, person] : [person],
    "Each percentage is the estimated chance that one person's doing something brings the other along. “Followed” counts all that the second did after the first, for whatever reason.",
  );
  drawPerson(person);
  panel.append("h2").text(person.label);
  note(panel, [person.name && person.id, person.community === null ? "In no community" : `Community ${person.community}`].filter(Boolean).join(" · "));
  figures(panel.append("dl"), [
    ["influence", score(person.influence)],
    [`rank of ${whole(totals.people)}`, whole(person.rank)],
    ["susceptibility", chance(person.susceptibility)],
  ]);
  panel.append("h3").text(`Likely in the next ${period(run.days)}`);
  if (!person.forecasts.length) return note(panel, run.withheld ?? "There is nothing open to forecast.");
  const fill = (cell, item) => cell.attr("title", item.name).text(item.name).append("small").text(item.category);
  table(panel, person.forecasts, [
    { title: "", left: true, fill },
    meterColumn("", "104px", (item) => item.probability, chance, () => person.colour),
  ]);
  panel.select("thead").style("visibility", "collapse");
  note(panel, "Influence is how many others they are expected to bring along. Susceptibility is the mean chance that one of their ties brings them along.").style("margin-top", "16px");
}

function showAddressed() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const person = featured.find(({ id }) => id === asked.get("person"));
  const community = communities.find(({ id }) => String(id) === asked.get("community"));
  if (person) showPerson(person);
  else if (community) showCommunity(community);
  else showMap();
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Exact ids and names first, then the most influential. Case and accents do not matter. */
function matching(text) {
  const words = folded(text).split(/\s+/);
  const found = featured.filter((person) => {
    person.words ??= folded(`${person.label} ${person.id}`);
    return words.every((word) => person.words.includes(word));
  });
  return d3.sort(found, (person) => person.id !== text, (person) => folded(person.label) !== folded(text));
}

function offerSearch() {
  const [input, list] = [d3.select("#search"), d3.select("#matches")];
  let [found, chosen] = [[], 0];
  const open = (shown) => {
    list.property("hidden", !shown);
    input.attr("aria-expanded", shown);
  };
  const choose = (place) => {
    chosen = place;
    list.selectAll("a").attr("aria-selected", (_, at) => at === chosen);
  };
  const done = () => {
    input.property("value", "");
    found = [];
    open(false);
  };
  input.on("input focus", () => {
    const text = input.property("value").trim();
    found = text ? matching(text).slice(0, MOST_MATCHES) : [];
    list.selectChildren().remove();
    for (const person of found) chip(list, person).attr("role", "option").append("small").text(person.name && person.id);
    if (!found.length) note(list, data.pages < totals.people ? `No match among the ${whole(data.pages)} people who have a page here.` : "Nobody matches.");
    choose(0);
    open(text !== "");
  });
  input.on("blur", () => open(false));
  input.on("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (!found.length || event.isComposing || (step === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (step !== undefined) return choose((chosen + step) % found.length);
    location.hash = found[chosen].href;
    done();
  });
  // Keeping the focus keeps the list open until the click lands.
  list.on("mousedown", (event) => event.preventDefault()).on("click", done);
}

addEventListener("hashchange", () => {
  showAddressed();
  if (document.getElementById("explorer").getBoundingClientRect().top < 0) scrollTo(0, 0);
});
showAddressed();
offerSearch();
