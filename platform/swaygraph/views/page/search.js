// Finding a person or an item by name or id.

const SUGGESTIONS = 8;
const MOST_RESULTS = 500;
// Letters that Unicode does not take apart into a plain letter and an accent.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’‘ʼʻ`]/gu, "").replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter);

/** Exact ids and names come first. Case, accents and apostrophes do not matter. */
function matching(text) {
  const words = folded(text).split(/\s+/);
  const found = [...featured, ...listed].filter((subject) => {
    subject.words ??= folded(`${subject.label} ${subject.id}`);
    return words.every((word) => subject.words.includes(word));
  });
  return d3.sort(found, (subject) => subject.id !== text, (subject) => folded(subject.label) !== folded(text));
}

const noMatch = () => `No match among the ${counted(featured.length, "person", "people")} and ${counted(listed.length, "item")} that have a page here.`;
const kindOf = (subject) => (subject.starts && subject.event ? `event, ${spelt(subject.starts)}` : subject.kind);

function showResults(text) {
  const found = matching(text);
  const section = card(page, "results", `${counted(found.length, "match", "matches")} for “${text}”`);
  if (!found.length) return note(section, noMatch());
  if (found.length > MOST_RESULTS) note(section, `These are the first ${MOST_RESULTS}. Type more to narrow them down.`);
  table(section, found.slice(0, MOST_RESULTS), [chipColumn("Name"), textColumn("Kind", "140px", kindOf)]);
}

function offerSearch() {
  const [input, list] = [d3.select("#search"), d3.select("#matches")];
  let chosen = 0;
  const options = () => list.selectAll("a").nodes();
  const open = (shown) => {
    list.property("hidden", !shown);
    input.attr("aria-expanded", shown);
  };
  const choose = (place) => {
    chosen = place;
    list.selectAll("a").attr("role", "option").attr("id", (_, at) => `match-${at}`).attr("aria-selected", (_, at) => at === chosen);
    input.attr("aria-activedescendant", options()[chosen]?.id);
  };
  input.on("input focus", () => {
    const text = input.property("value").trim();
    const found = text ? matching(text) : [];
    list.selectChildren().remove();
    for (const subject of found.slice(0, SUGGESTIONS)) chip(list, subject).append("small").text(kindOf(subject));
    if (found.length > SUGGESTIONS) {
      list.append("a").attr("href", `#search=${encodeURIComponent(text)}`).append("span").attr("class", "all")
        .text(`${SUGGESTIONS} of ${whole(found.length)} matches. Show all`);
    }
    if (!found.length) note(list, noMatch());
    choose(0);
    open(text !== "");
  });
  input.on("blur", () => open(false));
  input.on("keydown", (event) => {
    const count = options().length;
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (!count || event.isComposing || (step === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (step === undefined) options()[chosen].click();
    else choose((chosen + step) % count);
  });
  // Keeping the focus keeps the list open until the click lands.
  list.on("mousedown", (event) => event.preventDefault());
  list.on("click", (event) => {
    const option = event.target.closest("a");
    if (!option) return;
    event.preventDefault();
    location.hash = option.hash;
    input.property("value", "").dispatch("input");
  });
}

offerSearch();
