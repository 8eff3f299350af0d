// The box, the counts and the line that says how the filter was read.

const search = byId("search");
const pickers = [...document.querySelectorAll("[data-pick]")];
const chips = [...document.querySelectorAll("#chips [data-pick]")];
const titleOf = (name) => pickers.find((each) => each.dataset.pick === name)?.dataset.title ?? name.replace(":", ": ");

function tryQuery(query) {
  try {
    return { terms: readQuery(query) };
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    return { terms: [], error: error.message };
  }
}

function showPicks(picked, among) {
  for (const each of pickers) each.ariaPressed = picked.includes(each.dataset.pick);
  // Each chip counts its own machines among those that the other kinds of count, and the text, leave.
  for (const chip of chips) {
    const name = chip.dataset.pick;
    const others = picked.filter((each) => kindOf(each) !== kindOf(name));
    chip.lastElementChild.textContent = hostsKept(pickTerms([...others, name]), among).length;
  }
  const extra = picked.filter((name) => !chips.some((chip) => chip.dataset.pick === name));
  byId("picked").replaceChildren(
    ...extra.map((name) => {
      const chip = element("button", { className: "chip", ariaPressed: true }, titleOf(name));
      chip.dataset.pick = name;
      return chip;
    }),
  );
}

function showFilter({ q, pick }) {
  const { terms, error } = tryQuery(q);
  const byText = error ? [] : hostsKept(terms);
  const kept = hostsKept(pickTerms(pick), byText);
  const filtered = Boolean(q.trim() || pick.length);
  if (search.value !== q) search.value = q;
  search.ariaInvalid = Boolean(error);
  showRows(terms, kept);
  showPicks(pick, byText);
  document.body.classList.toggle("filtered", filtered);
  // A query that cannot be read gets no counts at all: "0 Degraded" would pass for good news.
  document.body.classList.toggle("unread", Boolean(error));
  byId("shown").textContent = error ? "" : filtered ? `${kept.length} of ${hosts.length}` : hosts.length;
  byId("nothing").hidden = Boolean(kept.length || error);
  const gone = pick
    .filter((name) => !byName.has(name))
    .map((name) => `No machine in this report counts as "${titleOf(name)}".`);
  const cautions = [error, ...terms.map((term) => term.caution || longerModels(term, kept)), ...gone].filter(Boolean);
  byId("reading").replaceChildren(
    ...terms.map((term) => element("li", {}, element("code", {}, term.text), ` finds ${hostsKept([term]).length}`)),
    ...cautions.map((text) => element("li", { className: `caution ${error ? "bad" : "warning"}` }, text)),
  );
}
