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
    label: person.name || titled("User", person.id),
    href: row < data.pages ? `#person=${encodeURIComponent(person.id)}` : null,
    colour: communityById.get(person.community)?.colour ?? data.neutral,
    incoming: [],
    outgoing: [],
    forecasts: [],
  }),
);
// The most influential come first, as do the strongest ties and the likeliest forecasts.
const featured = people.slice(0, data.pages);
for (const person of featured) communityById.get(person.community)?.members.push(person);

const ties = rowsOf(data.ties);
for (const tie of ties) {
  tie.source = people[tie.source];
  tie.target = people[tie.target];
  tie.source.outgoing.push(tie);
  tie.target.incoming.push(tie);
}

const items = rowsOf(data.items).map((item) => ({
  name: titled("Item", item.name),
  category: titled("category", item.category),
}));
for (const { person, item, probability } of rowsOf(data.forecasts)) {
  people[person].forecasts.push({ ...items[item], probability });
}
