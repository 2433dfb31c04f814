// The address's #fragment names the view.

const home = { label: "Summary", href: "#summary" };

/** The view's name, the steps that lead to it, and what draws it. */
function addressed() {
  const [kind, id] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  const find = (subjects) => subjects.find((subject) => String(subject.id) === id);
  const view = (subject, show, ...steps) => subject && { name: spokenName(subject), steps: [home, ...steps.filter(Boolean)], show: () => show(subject) };
  const missing = (reason) => view({ label: "Not in this report" }, ({ label }) => note(card(page, "missing", label), `There is no page for the ${kind} “${id}”. ${reason}`));
  const bounded = (pages, all, things) => missing(pages < all ? `Only ${whole(pages)} of ${whole(all)} ${things} have one.` : `All ${whole(all)} ${things} have one.`);
  switch (kind) {
    case "person": {
      const person = find(featured);
      return view(person, showPerson, communityById.get(person?.community)) ?? bounded(featured.length, totals.people, "people with answers");
    }
    case "item": {
      const item = find(listed);
      return view(item, showItem, item && listOf(item)) ?? bounded(listed.length, totals.events + totals.others, "open items with forecasts");
    }
    case "community":
      return view(find(communities), showCommunity) ?? bounded(communities.length, totals.communities, "communities");
    case "list":
      return view(Object.values(LISTS).find((list) => list.href === location.hash), showList) ?? missing("");
    case "search":
      return view({ label: `Search for ${id}` }, () => showResults(id));
    default:
      return { name: "Summary", steps: [], show: showSummary };
  }
}

function draw() {
  const { name, steps, show } = addressed();
  document.title = `${name} · Who sways whom`;
  page.selectChildren().remove();
  if (steps.length) {
    const trail = page.append("nav").attr("id", "trail").attr("aria-label", "Where you are");
    trail.selectAll("a").data(steps).join("a").attr("href", (step) => step.href).text((step) => step.label);
  }
  show();
}

// The browser would restore the scroll position before the view is drawn, when the page is too short.
history.scrollRestoration = "manual";
const scrolled = new Map();
let entry;

function arrive() {
  if (entry) scrolled.set(entry, scrollY);
  if (!history.state) history.replaceState(Math.random(), "");
  entry = history.state;
  draw();
  scrollTo(0, scrolled.get(entry) ?? 0);
}

addEventListener("hashchange", () => {
  arrive();
  page.select("h2[tabindex]").node().focus({ preventScroll: true });
});
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth) return;
  const top = scrollY;
  drawnWidth = innerWidth;
  draw();
  scrollTo(0, top);
});
arrive();
