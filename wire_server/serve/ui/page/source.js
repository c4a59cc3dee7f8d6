import { badge, changed, count, edges, fileName, flags, gather, h, link, locator, pager, searchForm, shorten, table, tool, unlinked } from "./parts.js";

const PAGE = 50;
const MOST_EDGES = 1000;
const PASSIVE = { supersedes: "superseded by", contradicts: "contradicts", corroborates: "agrees with", elaborates: "elaborated by" };

async function listing(parameters) {
  const { q, folder, tag } = parameters;
  const found = await gather("explore", {
    entityType: "Document", mode: "list", query: q, source: folder, offset: Number(parameters.offset ?? 0),
    filters: tag && [{ field: "tags", value: tag }], fields: ["title", "date", "changedAt", "standing"],
  }, PAGE);
  const rows = found.items.map(({ id, fields }) => [link("source", { id }, fields.title), h("span", { class: "quiet" }, id), h("span", { class: "whole" }, fields.date), h("span", { class: "whole" }, fields.changedAt), fields.standing !== "current" && fields.standing]);
  return [
    h("h1", {}, `Sources${folder ? ` in ${folder}` : tag ? ` tagged ${tag}` : ""}`),
    searchForm("source", parameters, "Find a source"),
    rows.length ? h("div", { class: "card" }, table(["Title", "File", "Date", "Changed", "Standing"], rows)) : h("p", { class: "notice" }, "No source matches."),
    pager("source", parameters, PAGE, found.total),
  ];
}

function marginNote(edge, outgoing) {
  const [id, name, quote] = outgoing ? [edge.toId, edge.toSource, edge.toQuote] : [edge.fromId, edge.fromSource, edge.fromQuote];
  const verb = outgoing && edge.type !== "corroborates" ? edge.type : PASSIVE[edge.type];
  return h("li", { class: `note ${edge.type}` },
    badge(edge.type, edge.scope === "statement" ? verb : `${edge.scope}: ${verb}`), " ",
    link("source", { id }, fileName(name)), h("q", {}, shorten(unlinked(quote), 140)));
}

function chunk(entry, related, chosen) {
  const notes = related.flatMap((edge) => [edge.fromId === entry.id && marginNote(edge, true), edge.toId === entry.id && marginNote(edge, false)]).filter(Boolean);
  const about = entry.provenance;
  return h("section", { class: `chunk${chosen ? " chosen" : ""}`, tabindex: -1, "data-focus": chosen },
    h("div", { class: "text" },
      h("p", { class: "bar quiet" }, link("graph", { id: entry.id }, `Chunk ${about.chunkIndex + 1}`), [locator(about), changed(about.changedAt)].filter(Boolean).join(" · "), flags(entry)),
      h("p", { class: "passage" }, entry.content)),
    h("ul", { class: "margin", "aria-label": "Edges" }, notes.slice(0, 8), notes.length > 8 && h("li", {}, link("graph", { id: entry.id }, `${notes.length - 8} more`))));
}

export async function source(parameters) {
  const { id } = parameters;
  if (!id) return listing(parameters);
  const [first] = (await tool("navigate", { entryId: id, mode: "siblings", range: 0, responseFormat: "detailed" })).entries;
  const about = first.provenance;
  const name = (await tool("explore", { id, limit: 1 })).rows[0].source;
  const offset = Number(parameters.offset ?? about.chunkIndex - (about.chunkIndex % PAGE));
  const [found, related] = await Promise.all([gather("navigate", { entryId: id, mode: "source", offset }, PAGE), edges({ source: name }, MOST_EDGES)]);
  return [
    h("h1", {}, about.title),
    h("p", { class: "quiet" }, [name, about.documentDate, about.standing ? `${about.standing}: ${about.standingReason}` : about.status, count(found.total, "chunk")].filter(Boolean).join(" · "), " · ",
      link("graph", { id: name }, count(related.total, "edge"))),
    h("div", { class: "card" }, found.items.map((entry) => chunk(entry, related.items, entry.id === id))),
    pager("source", { id: name, offset }, PAGE, found.total),
  ];
}
