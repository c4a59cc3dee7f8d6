// What the views share. Text reaches the page only as text nodes: nothing here parses HTML.

export const TYPES = ["supersedes", "contradicts", "corroborates", "elaborates"];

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
    throw new Error("The server does not answer. Start it again with: wire ui");
  });
  const answer = await response.json();
  if (!answer.success) throw new Error(answer.error.message.split(" Parameters:")[0]);
  return answer;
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
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const shorten = (text, size) => (text.length > size ? `${text.slice(0, size - 1)}…` : text);
export const fileName = (source) => source.split("/").pop();
export const unlinked = (text) => text.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").replaceAll("**", "");

/** The text, with a mark around each word that `wanted` picks. */
export function marked(text, wanted) {
  let number = 0;
  return text.split(/([\p{L}\p{N}]+(?:[.,:'’][\p{L}\p{N}]+)*)/u).map((part, at) => (at % 2 && wanted(part, number++) ? h("mark", {}, part) : part));
}

export function flags(entry) {
  const hints = entry._meta.wire.navigate;
  return [
    hints.supersededBy && badge("supersedes", hints.supersededBy.every((newer) => newer.scope === "statement") ? "Partly superseded" : "Superseded"),
    hints.relationshipTypes?.contradicts && badge("contradicts", "Disputed"),
    entry.provenance.standing && !hints.supersededBy && badge("supersedes", entry.provenance.standing === "draft" ? "Draft" : "Outdated"),
    entry.provenance.status && !entry.provenance.standing && !hints.supersededBy && badge("plain", entry.provenance.status),
  ];
}

export const changed = (day) => day && `changed ${day}`;

export function locator(provenance) {
  const names = ["message", "attachment", "lines", "page", "slide", "sheet", "row", "time", "cell"];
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
    location.hash = address(view, { ...parameters, q: input.value.trim(), offset: 0 });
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
