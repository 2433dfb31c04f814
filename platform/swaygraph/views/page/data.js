// The embedded tables, as objects that point at each other.

// A bare number reads as a figure, not as a name.
const titled = (kind, text) => (/^\d+$/.test(text) ? `${kind} ${text}` : text);

const communities = rowsOf(data.communities).map((community, place) => ({
  ...community,
  label: `Community ${community.id}`,
  href: `#community=${community.id}`,
  colour: data.colours[place] ?? data.neutral,
  members: [],
}));
const communityById = new Map(communities.map((community) => [community.id, community]));
const links = rowsOf(data.links).map((link) => ({
  ...link,
  source: communityById.get(link.source),
  target: communityById.get(link.target),
}));

const scores = rowsOf(data.scores);
const people = rowsOf(data.people).map((person, row) =>
  Object.assign(person, scores[row], {
    kind: "person",
    label: person.name || titled("User", person.id),
    href: row < scores.length ? `#person=${encodeURIComponent(person.id)}` : null,
    colour: communityById.get(person.community)?.colour ?? (totals.ties ? data.neutral : null),
    barred: !person.contactable,
    incoming: [],
    outgoing: [],
    companions: [],
    forecasts: [],
  }),
);
// The most influential come first, as do the strongest ties and the likeliest forecasts.
const featured = people.slice(0, scores.length);
for (const person of featured) communityById.get(person.community)?.members.push(person);

const ties = rowsOf(data.ties);
for (const tie of ties) {
  tie.source = people[tie.source];
  tie.target = people[tie.target];
  tie.source.outgoing.push(tie);
  tie.target.incoming.push(tie);
}
for (const { source, target, together } of rowsOf(data.companions)) {
  people[target].companions.push({ source: people[source], together });
}

const itemPages = rowsOf(data.itemPages);
const items = rowsOf(data.items).map((item, row) => {
  const details = itemPages[row];
  const kind = details?.event ? "event" : details?.kind === "venue" ? "venue" : "item";
  return Object.assign(item, details, {
    kind,
    label: titled(capitalised(kind), item.name || item.id),
    category: item.category && titled("category", item.category),
    href: details ? `#item=${encodeURIComponent(item.id)}` : null,
    audience: [],
  });
});
const listed = items.slice(0, itemPages.length);
for (const { user, item, probability } of rowsOf(data.forecasts)) {
  people[user].forecasts.push({ item: items[item], probability });
}
const audience = rowsOf(data.audience).map((row) => ({ ...row, person: people[row.user], reasons: [] }));
for (const row of audience) items[row.item].audience.push(row);
for (const reason of rowsOf(data.reasons)) audience[reason.listed].reasons.push({ ...reason, source: people[reason.source] });

// Those who share a name are told apart by their ids.
for (const subjects of [people, items]) {
  const first = new Map();
  for (const subject of subjects) {
    if (first.has(subject.label)) subject.namesake = first.get(subject.label).namesake = true;
    else first.set(subject.label, subject);
  }
}
/** A name where only text can go. */
const spokenName = (subject) => (subject.namesake ? `${subject.label} (${subject.id})` : subject.label);
const described = (subject) => (subject.barred ? `${spokenName(subject)}, ${BARRED}` : spokenName(subject));
