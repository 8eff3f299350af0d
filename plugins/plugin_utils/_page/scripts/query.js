// Reads the filter's text into terms. What it cannot read is an error, never a guess.

const KEY = String.raw`(?:[a-z\d][a-z\d.-]*/)?[a-z\d](?:[\w.-]*[a-z\d])?`;
const VALUE = String.raw`(?:[a-z\d](?:[\w.-]*[a-z\d])?)?`;
const REQUIREMENT = new RegExp(
  String.raw`^(?:!\s*(?<absent>${KEY})|(?<key>${KEY})(?:\s*(?<sign>==|!=|=|>|<)\s*(?<value>${VALUE})` +
    String.raw`|\s+(?<word>in|notin)\s*\((?<set>\s*${VALUE}(?:\s*,\s*${VALUE})*\s*)\))?)(?=[\s,]|$)`,
  "i",
);
const TAINT = /^[^\s"]+:(NoSchedule|PreferNoSchedule|NoExecute)(?=\s|$)/;
const TOKEN = /^(?<minus>-(?=\S))?(?:(?<field>[a-z][\w.-]*):(?<gap>\s*))?(?<body>(?:"[^"]*"|[^\s"])*)/i;
const NUMBER = /^v?\d/i;

// Returns the selector's terms and the text after it, or nothing if `text` starts with something else.
function readSelector(text) {
  const forced = /^label:/i.test(text);
  let rest = forced ? text.slice("label:".length).trimStart() : text;
  const read = [];
  for (let match; (match = rest.match(REQUIREMENT)); ) {
    const { absent, key = absent, sign, value, word, set } = match.groups;
    const values = (set?.split(",") ?? (sign ? [value] : [])).map((each) => each.trim());
    read.push([match[0], key, absent ? "!" : (sign ?? word?.toLowerCase()), values]);
    const comma = rest.slice(match[0].length).match(/^\s*,\s*/)?.[0] ?? "";
    rest = rest.slice(match[0].length + comma.length);
    if (!comma) break;
  }
  // A key alone could be any word, so it counts as one only where it cannot be much else.
  const onlyKeys = read.every(([, key]) => labels.has(key)) && (read.length > 1 || read[0]?.[1].includes("/"));
  if (forced && !read.length) malformed(text);
  const isSelector = forced || onlyKeys || read.some(([, , operator]) => operator);
  return isSelector ? [read.map((each) => labelTerm(...each)), rest] : undefined;
}

function malformed(text) {
  fail(
    `"${text}" is not a label selector. Write key=value, key!=value, key in (a, b), key notin (a, b) or !key. ` +
      "To look for such text, put it in quotes.",
  );
}

function readToken(text) {
  const taint = text.match(TAINT)?.[0];
  if (taint && !/^-?taint:/i.test(taint)) {
    return [{ negated: taint[0] === "-", values: [taint.replace(/^-/, "")] }, text.slice(taint.length)];
  }
  const match = text.match(TOKEN);
  const { minus, field, gap, body } = match.groups;
  const rest = text.slice(match[0].length);
  if (rest.startsWith('"')) fail("A quote is not closed.");
  if (field && gap && !fieldsNamed(field).length) {
    // Prose, as in "storage Critical: bay 3".
    return [{ negated: Boolean(minus), values: [`${field}:`], open: true }, body + rest];
  }
  if (field?.toLowerCase() === "label") fail("To leave out a label, write !key or key!=value.");
  const unquoted = body.replace(/"[^"]*"/g, "");
  const startsSet = /^\S+\s+(notin\b|in\s*\()/.test(text) || labels.has(text.match(/^(\S+)\s+in\b/)?.[1]);
  if (!field && (startsSet || /[=<>!]/.test(unquoted))) malformed(text);
  // A comma separates alternatives, except at the end of a word.
  const items = field || /[^,],[^,]/.test(body) ? (body.match(/(?:"[^"]*"|[^,"])+/g) ?? []) : [body];
  const values = items.map((each) => each.replaceAll('"', ""));
  if (values.some((each) => !each.trim())) fail("There is nothing between the quotes.");
  return [{ negated: Boolean(minus), field, values, open: unquoted === body }, rest];
}

const termOf = ({ field, values }) => (field ? fieldTerm(field, values) : textTerm(values));

function finds(token) {
  try {
    return termOf(token).found.length > 0;
  } catch (error) {
    if (error instanceof QueryError) return false;
    throw error;
  }
}

// The number field that a word such as GiB, cores or GPUs stands for.
function fieldCounting(unit) {
  const singular = (word) => word.toLowerCase().replace(/(s|\.count)$/, "").split(".").at(-1);
  return [...fields.keys()].find((name) => fields.get(name) === "number" && singular(name) === singular(unit));
}

// People type `iLO 5` without quotes, and do not mean any iLO with a 5 somewhere. Returns the two as one, if they are.
function joined(token, next) {
  if (!token?.open || token.values.length !== 1 || !next.open || next.field || next.negated) return undefined;
  const [[text], words] = [token.values, next.values];
  const together = (gap) => ({ ...token, values: words.map((word) => text + gap + word) });
  const asField = { ...token, field: text, values: words };
  const counted = /^\d{1,4}$/.test(text) && words.length === 1 && fieldCounting(words[0]);
  if (!token.field && counted) return { ...token, field: counted };
  if (!token.field && finds(asField)) return asField;
  if (finds(together(" "))) return together(" ");
  // If iLO is followed by some number here, then `iLO 4` is a phrase too, even though no machine has it.
  const sources = token.field ? entriesOf(fieldsNamed(token.field)) : plainEntries;
  const isFollowedBy = (source) => {
    const pattern = new RegExp(patternOf(text).source + source, "i");
    return sources.some(({ value }) => pattern.test(value));
  };
  if (NUMBER.test(words[0]) && isFollowedBy("\\s+v?\\d") && !finds(together(""))) return together(" ");
  return /^\d{1,3}$/.test(words[0]) && isFollowedBy("\\d") ? together("") : undefined; // `rack 3` is rack3.
}

// `iLO5` is iLO 5, where no machine has it as it was typed.
function respelt(token) {
  const spaced = { ...token, values: token.values.map((text) => text.replace(/^([a-z]{3,})(\d+)$/i, "$1 $2")) };
  return token.open && !finds(token) && finds(spaced) ? spaced : token;
}

function readQuery(query) {
  const read = [];
  let rest = query.replace(/[\u201c-\u201e]/g, '"');
  while ((rest = rest.trim())) {
    const selector = readSelector(rest);
    const [next, after] = selector ?? readToken(rest);
    const both = !selector && joined(read.at(-1), next);
    if (both) read.pop();
    read.push(...[both || next].flat());
    rest = after;
  }
  return read.map((each) => {
    if (each.found) return each;
    if (each.open && !each.field && /^(and|or|not|&+|\|+)$/i.test(each.values[0])) {
      const remedy = "Write pool:a,b for either, and -word to leave out.";
      fail(`There is no "${each.values[0]}": every term must match. ${remedy}`);
    }
    const term = termOf(respelt(each));
    return { ...term, negated: each.negated, text: each.negated ? `not ${term.text}` : term.text };
  });
}
