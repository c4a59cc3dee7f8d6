import { markChooser, markList, standingOf, statesOf } from "./marks.js";
import { badge, changed, count, edges, fileName, flags, gather, goneLink, h, link, locator, noted, pager, replacements, searchForm, shorten, staleNotice, tool, unlinked } from "./parts.js";

const PAGE = 50;
const MOST_EDGES = 1000;
const PASSIVE = { supersedes: "superseded by", contradicts: "contradicts", corroborates: "agrees with", elaborates: "elaborated by" };
const dates = (stated, day) => [stated && stated !== day && `dated ${stated}`, changed(day)].filter(Boolean);

function row({ id, fields }, state) {
  return h("li", { class: "document bar" },
    h("div", { class: "grow" }, link("source", { id }, fields.title),
      h("div", { class: "quiet" }, [id, ...dates(fields.date, fields.changedAt)].join(" · ")),
      state && h("div", { class: "quiet" }, standingOf(state))),
    state && markChooser(state));
}

async function listing(parameters) {
  const { q, folder, tag } = parameters;
  const found = await gather("explore", {
    entityType: "Document", mode: "list", query: q, source: folder, offset: Number(parameters.offset ?? 0),
    filters: tag && [{ field: "tags", value: tag }], fields: ["title", "date", "changedAt"],
  }, PAGE);
  const [states, marks] = await Promise.all([statesOf(found.items.map(({ id }) => id)), markList()]);
  return [
    h("h1", {}, `Sources${folder ? ` in ${folder}` : tag ? ` tagged ${tag}` : ""}`),
    searchForm("source", parameters, "Find a source"),
    h("p", { class: "quiet" }, "Your mark on a document outranks every sign in it. A preferred one comes first among its rivals."),
    marks,
    states.length ? h("ul", { class: "card" }, found.items.map((one, at) => row(one, states[at]))) : h("p", { class: "notice" }, "No source matches."),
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
  return h("section", { class: `chunk${chosen ? " chosen" : ""}`, tabindex: -1, "data-focus": chosen && (about.chunkIndex % PAGE ? "scroll" : true) },
    h("div", { class: "text" },
      h("p", { class: "bar quiet" }, link("graph", { id: entry.id }, `Passage ${about.chunkIndex + 1}`), [locator(about), changed(about.changedAt)].filter(Boolean).join(" · "), flags(entry)),
      h("p", { class: "passage" }, entry.content),
      replacements(entry, ["section", "statement"])),
    h("ul", { class: "margin", "aria-label": "Edges" }, notes.slice(0, 8), notes.length > 8 && h("li", {}, link("graph", { id: entry.id }, `${notes.length - 8} more`))));
}

export async function source(parameters) {
  if (!parameters.id) return listing(parameters);
  const [state] = await statesOf([parameters.id]);
  if (!state) return goneLink();
  const [name, id] = [state.source, state.passageIsGone ? state.source : parameters.id];
  const [first] = (await tool("navigate", { entryId: id, mode: "siblings", range: 0, responseFormat: "detailed" })).entries;
  const about = first.provenance;
  const offset = Number(parameters.offset ?? about.chunkIndex - (about.chunkIndex % PAGE));
  const [found, related] = await Promise.all([gather("navigate", { entryId: id, mode: "source", offset }, PAGE), edges({ source: name }, MOST_EDGES)]);
  return [
    h("h1", {}, about.title),
    h("div", { class: "bar" },
      h("p", { class: "quiet grow" }, [name, ...dates(about.documentDate), !about.standing && about.status, count(found.total, "passage")].filter(Boolean).join(" · "), " · ",
        link("graph", { id: name }, count(related.total, "edge"))),
      markChooser(state)),
    state.passageIsGone && noted("The passage that this link led to has been changed or removed. This is the document as it is now."),
    h("div", { class: "pinned" },
      state.standing !== "current" && h("p", { class: "notice supersedes" }, standingOf(state)),
      state.isStale && staleNotice("This file has changed on disk since it was read, so the text below is old.")),
    h("div", { class: "card" }, found.items.map((entry) => chunk(entry, related.items, entry.id === id))),
    pager("source", { id: name, offset }, PAGE, found.total),
  ];
}
