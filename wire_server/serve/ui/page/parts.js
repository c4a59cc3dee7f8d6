// What the views share. Text reaches the page only as text nodes: nothing here parses HTML.

export const TYPES = ["supersedes", "contradicts", "corroborates", "elaborates"];
export const STOPPED = "The server has stopped, so nothing here is current or can be saved. Start it again with: wire ui";
const LOCKED = "This page’s pass has run out. Open the address that wire ui printed when it last started.";
const STALE = /Changed on disk since it was read: (.*)\. Run wire ingest to update\./;
const WORDS = /([\p{L}\p{N}]+(?:[.,:'’][\p{L}\p{N}]+)*)/u;
const POLL_MS = 2000;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export async function request(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error(STOPPED);
  });
  const answer = await response.json();
  if (answer.success) return answer;
  const { code, message } = answer.error;
  throw Object.assign(new Error(code === "unauthorized" ? LOCKED : message.split(" Parameters:")[0]), { code });
}

/** Draws the view again from the server. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/** Repeats `work` while the page is seen, until the signal. A failure waits for the next turn. */
export function every(signal, work) {
  const later = () => setTimeout(() => signal.aborted || (document.hidden ? later() : work().then(later, later)), POLL_MS);
  later();
}

export const tool = async (name, given) => (await request(`/tools/${name}`, given)).data;

/** Up to `most` items of a paged reply, and how many there are in all. */
export async function gather(name, given, most) {
  const items = [];
  for (;;) {
    const page = await tool(name, { ...given, limit: Math.min(100, most - items.length), offset: (given.offset ?? 0) + items.length });
    items.push(...(page.rows ?? page.entries));
    if (!page.nextOffset || items.length >= most) return { items, total: page.totalCount };
  }
}

/** Edges as plain objects, by wire_explore's filters. */
export async function edges(given, most) {
  const { items, total } = await gather("explore", { entityType: "Relationship", mode: "list", ...given }, most);
  return { items: items.map((row) => ({ id: row.id, ...row.fields })), total };
}

export function address(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${view}${query && "?"}${query}`;
}

export const link = (view, parameters, ...children) => h("a", { href: address(view, parameters) }, children);
export const badge = (kind, text) => h("span", { class: `badge ${kind}` }, text);
export const standing = (kind) => kind && kind !== "current" && badge(kind === "disputed" ? "contradicts" : "supersedes", kind[0].toUpperCase() + kind.slice(1));
export const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
export const shorten = (text, size) => (text.length > size ? `${text.slice(0, size - 1)}…` : text);
/** With its folder, where many files have that name. */
export const fileName = (source) => source.split("/").slice(/\/(_?index|readme)\.\w+$/i.test(source) ? -2 : -1).join("/");

// Code first, so that it stands as written; then a link to an address; then bold words.
const MARKUP = /(`+).*?\1|(?<![\w\]])\[([^[\]]+)\]\((?:https?:|mailto:|[./#{]|[\w-]+[./])[^)]*\)|(?<![\w*])\*\*(?=[\p{L}\p{N}[])([^*\n]*[^\s*/])\*\*(?![\w*])/gsu;
export const unlinked = (text) => text.replace(MARKUP, (all, _, label, bold) => ((label ?? bold) ? unlinked(label ?? bold) : all));

/** The text, with a mark around each word that `wanted` picks. */
export function marked(text, wanted, words = WORDS) {
  let number = 0;
  return text.split(words).map((part, at) => (at % 2 && wanted(part, number++) ? h("mark", {}, part) : part));
}

export function flags(entry) {
  const hints = entry._meta.wire.navigate;
  return [
    hints.supersededBy && badge("supersedes", hints.supersededBy.every((newer) => newer.scope === "statement") ? "Partly superseded" : "Superseded"),
    hints.relationshipTypes?.contradicts && badge("contradicts", "Disputed"),
    !hints.supersededBy && standing(entry.provenance.standing),
    entry.provenance.status && !entry.provenance.standing && !hints.supersededBy && badge("plain", entry.provenance.status),
  ];
}

/** What replaces a passage, or its section or document. */
export function replacements(entry, scopes) {
  return (entry._meta.wire.navigate.supersededBy ?? []).filter((one) => scopes.includes(one.scope)).map((one) =>
    h("p", { class: "notice supersedes" }, one.outdated ? ["Outdated: ", h("q", {}, unlinked(one.outdated))] : `This ${one.scope} is outdated.`, " ", link("source", { id: one.id }, "Read the replacement")));
}

export function staleNotice(text) {
  const outcome = h("span", { role: "status" });
  async function onclick({ target }) {
    target.disabled = true;
    outcome.textContent = "Reading…";
    await request("/ingest", {}).then(refresh, (error) => (outcome.textContent = error.message));
    target.disabled = false;
  }
  return h("p", { class: "notice supersedes bar stale" }, text, h("button", { onclick }, "Read the changes"), outcome);
}

/** A reply's note. Where it tells of changed files, they can be read from here. */
export function noted(note) {
  const [rest, names] = [note?.replace(STALE, "").trim(), note?.match(STALE)?.[1]];
  return [rest && h("p", { class: "notice" }, rest), names && staleNotice(`Changed on disk since it was read: ${names}.`)];
}

export const goneLink = () => [
  h("h1", {}, "This link is out of date"),
  h("p", { class: "notice" }, "Its document has been moved, renamed or removed. Look for it among ", link("source", {}, "the sources"), ", or ", link("search", {}, "search"), "."),
];

export function sayThis(words) {
  const copy = ({ target }) => navigator.clipboard.writeText(words).then(() => (target.textContent = "Copied"), () => {});
  return h("span", { class: "words" }, h("q", {}, words), " ", h("button", { class: "small", onclick: copy, "aria-label": `Copy “${words}”` }, "Copy"));
}

export const changed = (day) => day && `changed ${day}`;

export function locator(provenance) {
  const names = ["message", "attachment", "lines", "line", "page", "slide", "sheet", "row", "time", "cell"];
  return names.filter((name) => provenance[name] !== undefined).map((name) => `${name} ${provenance[name]}`).join(", ");
}

export function table(header, rows) {
  return h("div", { class: "scroll" }, h("table", {},
    h("thead", {}, h("tr", {}, header.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))))));
}

export function searchForm(view, parameters, label, ...more) {
  const input = h("input", { type: "search", name: "q", value: parameters.q, "aria-label": label, placeholder: label, "data-focus": !parameters.q });
  const onsubmit = (event) => {
    event.preventDefault();
    const wanted = address(view, { ...parameters, q: input.value.trim(), offset: 0 });
    if (wanted === location.hash) refresh();
    else location.hash = wanted;
  };
  return h("form", { class: "bar", role: "search", onsubmit }, input, h("button", { class: "primary" }, "Search"), more);
}

export function pager(view, parameters, size, total) {
  const offset = Number(parameters.offset ?? 0);
  if (!offset && total <= size) return null;
  return h("p", { class: "bar" },
    offset > 0 && link(view, { ...parameters, offset: Math.max(offset - size, 0) }, "← Earlier"),
    h("span", { class: "quiet" }, `${Math.min(offset + 1, total)}–${Math.min(offset + size, total)} of ${total.toLocaleString("en")}`),
    offset + size < total && link(view, { ...parameters, offset: offset + size }, "Later →"));
}
