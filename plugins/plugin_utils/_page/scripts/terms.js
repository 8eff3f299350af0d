// What each kind of term finds. A term has the entries that it `found`, and keeps the machines with one of them, or,
// if it is `negated`, the others.

class QueryError extends Error {}

function fail(message) {
  throw new QueryError(message);
}

// A short number matches whole, or rack1 would find rack12, and 8.2 the version 1.8.2. A long one may be a piece of a
// serial number.
function patternOf(text) {
  const source = text.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, "\\S*").replace(/\s+/g, "\\s+");
  const before = /^\d+\.\d/.test(text) ? "(?<!\\d\\.?)" : /^\d{1,3}(?!\d)/.test(text) ? "(?<!\\d)" : "";
  const after = /(?<!\d)\d{1,3}$/.test(text) ? "(?!\\d)" : "";
  return new RegExp(before + source + after, "i");
}

const anyOf = (texts) => new RegExp(texts.map((text) => patternOf(text).source).join("|"), "i");

function textTerm(texts) {
  const pattern = anyOf(texts);
  const found = plainEntries.filter(({ value }) => pattern.test(value));
  const caution = labels.has(texts[0])
    ? `For just the Nodes that have this label, write label:${texts[0]}.`
    : !found.length && texts[0].endsWith(",") && 'For either of two, leave out the space: a,b or "a b","c d".';
  return { text: texts.map((text) => `"${text}"`).join(" or "), pattern, found, caution };
}

// A DL380 Gen10 Plus is no DL380 Gen10, and takes other parts and firmware.
function longerModels({ found, pattern, negated }, kept) {
  const models = found.filter(({ field }) => field === "model");
  const isNamed = ({ value }) => new RegExp(`(?:${pattern.source})$`, "i").test(value);
  const matters = (entry) => negated || entry.hosts.some((host) => kept.includes(host));
  const longer = models.filter((entry) => !isNamed(entry) && matters(entry)).map(({ value }) => value);
  if (!longer.length || !models.some(isNamed)) return undefined;
  if (negated) return `This also leaves out ${longer.join(" and ")}.`;
  return `This also finds ${longer.join(" and ")}. To leave that out, add -model:"${longer.join('","')}".`;
}

function comparison(text) {
  const [, operator, digits] = text.match(/^(>=|<=|>|<|)(\d+)$/) ?? [];
  const signs = { ">=": [0, 1], "<=": [-1, 0], ">": [1], "<": [-1], "": [0] }[operator];
  return signs && ((value) => signs.includes(Math.sign(value - digits)));
}

// How a field tests its values against `text`, or nothing if it cannot hold such a value.
function testOf(field, text) {
  const kind = fields.get(field);
  if (kind === "number") return comparison(text);
  if (/^[<>=!]/.test(text)) return undefined;
  const pattern = kind === "text" ? patternOf(text) : new RegExp(`^${patternOf(text).source}$`, "i");
  const test = (value) => pattern.test(value);
  return !Array.isArray(kind) || kind.some(test) ? test : undefined;
}

function fieldTerm(name, values) {
  const names = fieldsNamed(name);
  if (!names.length) {
    if (labels.has(name)) fail(`There is no field "${name}". For the label, write ${name}=${values[0] ?? ""}.`);
    const near = [...new Set([...fields.keys()].flatMap((each) => each.split(".")))].filter(resembles(name));
    const remedy = near.length ? `Did you mean ${near.join(" or ")}?` : '"How to filter" lists them.';
    fail(`There is no field "${name}". ${remedy} To look for text with a colon, put it in quotes.`);
  }
  if (!values.length) fail(`Give a value after "${name}:". It takes ${takenBy(names)}.`);
  const found = values.flatMap((text) => {
    const tests = new Map(names.map((field) => [field, testOf(field, text)]));
    if (![...tests.values()].some(Boolean)) fail(`"${name}" cannot be "${text}". It takes ${takenBy(names)}.`);
    return entries.filter(({ field, value }) => tests.get(field)?.(value));
  });
  const caution = !found.length && refusals(names, values);
  return { text: `${name}: ${values.join(" or ")}`, pattern: anyOf(values), found, caution };
}

// `storage:degraded` passes as text for storage.raid_levels, and its empty list would pass for good news.
function refusals(names, values) {
  const choices = names.filter((name) => Array.isArray(fields.get(name)));
  const strict = choices.length ? choices : names.filter((name) => fields.get(name) === "number");
  const isFine = (text) => /\d/.test(text) || strict.some((name) => testOf(name, text));
  return !values.every(isFine) && strict.map((name) => `${name} takes ${takenBy([name])}.`).join(" ");
}

function takenBy(names) {
  const words = { text: "text", name: "a name", number: "a whole number, such as 8 or >=8" };
  const kinds = names.map((name) => fields.get(name)).flatMap((kind) => (Array.isArray(kind) ? kind : words[kind]));
  return [...new Set(kinds)].join(", ") || "nothing in this report";
}

// Like the name: it has the other in it, or starts the same and is about as long.
function resembles(name) {
  const typed = name.toLowerCase();
  return (other) =>
    (other.length > 2 && (other.includes(typed) || typed.includes(other))) ||
    (other.slice(0, 2) === typed.slice(0, 2) && Math.abs(other.length - typed.length) < 2);
}

// One requirement of a label selector. As in Kubernetes, != and notin keep a Node that lacks the label.
function labelTerm(text, key, operator, values) {
  const known = labels.get(key) ?? new Map();
  const compares = operator === ">" || operator === "<";
  if (compares && !/^\d+$/.test(values[0])) fail(`"${text}" needs a whole number after ${operator}.`);
  const test = compares
    ? (value) => /^\d+$/.test(value) && comparison(operator + values[0])(value)
    : (value) => !values.length || values.includes(value);
  return {
    text,
    found: [...known].filter(([value]) => test(value)).map(([, entry]) => entry),
    negated: ["!", "!=", "notin"].includes(operator),
    nodesOnly: true,
    caution: (!operator && valueForKey(key)) || labelCaution(key, compares ? [] : values),
  };
}

// In rack=r1,r2, Kubernetes takes r2 for another label's key.
function valueForKey(key) {
  const [owner] = [...labels].find(([, known]) => known.has(key)) ?? [];
  return owner && !labels.has(key) && `No Node has the label ${key}. For either value, write ${owner} in (a, b).`;
}

// A misspelt label is a valid selector, and after != it even keeps every Node.
function labelCaution(key, values) {
  if (!labels.has(key)) {
    const near = [...labels.keys()].filter((each) => resembles(key)(each.split("/").at(-1).toLowerCase()));
    const meant = [...(fieldsNamed(key).length ? [`${key}:`] : []), ...near].slice(0, 3);
    return `No Node has the label ${key}.${meant.length ? ` Did you mean ${meant.join(" or ")}?` : ""}`;
  }
  const known = [...labels.get(key).keys()];
  const missing = values.find((value) => !known.includes(value));
  if (missing === undefined) return undefined;
  const more = known.length > 6 ? " and more" : "";
  return `No Node has ${key}=${missing}. They have ${known.slice(0, 6).join(", ")}${more}.`;
}

// Counts of one kind add up, such as two pools. All others narrow each other.
const kindOf = (name) => (name.startsWith("is:") ? name : name.split(":")[0]);

function pickTerms(names) {
  const foundBy = (kind) => names.filter((name) => kindOf(name) === kind).flatMap((name) => byName.get(name) ?? []);
  return [...new Set(names.map(kindOf))].map((kind) => ({ found: foundBy(kind) }));
}

function hostsKept(terms, among = hosts) {
  return terms.reduce((kept, { found, negated = false, nodesOnly }) => {
    const having = new Set(found.flatMap((entry) => entry.hosts));
    return kept.filter((host) => having.has(host) !== negated && !(nodesOnly && withoutNode.has(host)));
  }, among);
}
