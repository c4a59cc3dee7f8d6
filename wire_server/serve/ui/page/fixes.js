// The fix list: a card for each fact, on which one version is chosen.
import { auditState } from "./audit.js";
import { column, inTurn, keyHelp } from "./cards.js";
import { contrasted } from "./differences.js";
import { badge, changed, count, every, h, link, locator, noted, pager, refresh, request, sayThis, standing } from "./parts.js";

const PAGE = 20;
const MOST_PLACES = 6; // of a version, before the rest are folded
const MOST_REVIEWED = 25;
const REPORTS = { html: ["HTML", "html"], markdown: ["Markdown", "md"], csv: ["CSV", "csv"] };

function place(one, rivals, reason) {
  return h("li", { class: one.toEdit ? "place edit" : "place" },
    h("p", { class: "bar" }, link("source", { id: one.id }, one.source),
      h("span", { class: "quiet" }, [locator(one) || one.sectionHeader, changed(one.changedAt)].filter(Boolean).join(" · ")),
      one.toEdit ? badge("supersedes", "To edit") : standing(one.standing), one.preferred && badge("corroborates", "Preferred"), one.isCopy && badge("plain", "Same words")),
    h("blockquote", {}, contrasted(one.quote, rivals, reason)));
}

function version(fact, at, choose) {
  const { places, holds } = fact.versions[at];
  const rivals = fact.versions.flatMap((other, number) => (number === at ? [] : other.places.slice(0, 3).map((one) => one.quote)));
  const holding = [...fact.versions.keys()].filter((number) => fact.versions[number].holds);
  const mayJoin = holds === false && fact.versions.length - holding.length > 1; // two wordings of one version can be listed apart
  const listed = (some) => h("ul", {}, some.map((one) => place(one, rivals, fact.about)));
  const rest = h("details", { ontoggle: () => rest.children.length > 1 || rest.append(listed(places.slice(MOST_PLACES))) }, h("summary", {}, count(places.length - MOST_PLACES, "more place")));
  return h("section", { class: "version", "data-holds": String(holds) },
    h("div", { class: "bar" }, h("h3", { class: "grow" }, `Version ${at + 1}`, holds !== undefined && [" ", holds ? badge("corroborates", "Holds") : badge("supersedes", "Retired")]),
      !holds && h("button", { onclick: () => choose(at), "aria-keyshortcuts": at < 9 && String(at + 1) }, holds === false ? "This holds instead" : "This holds")),
    listed(places.slice(0, MOST_PLACES)), places.length > MOST_PLACES && rest,
    mayJoin && h("button", { class: "small", onclick: () => choose(...holding, at) }, "This holds too"));
}

/** By a place where that is enough, since the versions' numbers shift when a file is mended. */
function nameOf(fact, at) {
  const { id } = fact.versions[at].places.find((one) => one.standing === "current" || one.toEdit) ?? {};
  const holders = fact.versions.filter((one) => one.places.some((other) => other.id === id));
  return holders.length === 1 ? id : String(at + 1);
}

function card(first, changedOne) {
  let fact = first;
  const state = h("span", { class: "state", role: "status" });
  const [heading, facts, body] = [h("h2"), h("span", { class: "quiet grow" }), h("div", { class: "versions" })];
  const copies = h("input", { type: "checkbox", checked: true });
  const copiesLabel = h("label", { class: "switch quiet" }, copies, "Also retire the places that only have the same words");
  const run = inTurn((error) => {
    state.textContent = error.message;
    state.classList.add("failed");
  });
  const act = (verb, given) => run(async () => {
    const { data } = await request(`/conflicts/${fact.id}/${verb}`, given());
    if (!data) return refresh();
    if (body.contains(document.activeElement) || document.activeElement === undo) article.focus({ preventScroll: true });
    draw(data);
    await changedOne();
  });
  const choose = (...kept) => act("settle", () => ({ keep: kept.map((at) => nameOf(fact, at)), copies: copies.checked }));
  const reopen = () => act("reopen", () => ({}));
  const undo = h("button", { onclick: reopen, "aria-keyshortcuts": "u" }, "Undo");
  const keys = { u: reopen, ...Object.fromEntries(first.versions.slice(0, 9).map((_, at) => [at + 1, () => choose(at)])) };
  const article = h("article", { class: "card fact", tabindex: 0, "data-fact": fact.id }, heading, h("div", { class: "bar" }, facts, state, undo), body, copiesLabel);

  function draw(now) {
    fact = now;
    const places = fact.versions.flatMap((one) => one.places);
    article.dataset.state = fact.state;
    heading.textContent = fact.about ?? places[0].sectionHeader ?? "Two passages differ";
    facts.replaceChildren(h("span", {}, count(places.length, "place"), fact.returned > 0 && ` · returned by ${count(fact.returned, "search", "searches")}`,
      fact.state === "open" && fact.edges.length > 0 && [" · ", link("review", { ids: fact.edges.slice(0, MOST_REVIEWED).join(",") }, "Not a conflict?")]));
    state.classList.remove("failed");
    state.textContent = fact.state === "settled" ? `Settled: ${count(places.filter((one) => one.toEdit).length, "line")} to edit` : fact.partlySettled ? "Only partly settled: choose again" : "";
    undo.hidden = fact.state !== "settled" && !fact.partlySettled;
    if (fact.state === "settled") copies.checked = !fact.versions.some((one) => !one.holds && one.places.some((other) => other.isCopy && other.standing === "current"));
    copiesLabel.hidden = fact.state === "settled" || !places.some((one) => one.isCopy && one.standing === "current");
    body.replaceChildren(...fact.versions.map((_, at) => version(fact, at, choose)));
  }
  draw(first);
  return { id: first.id, article, keys, shown: () => fact };
}

async function download(form) {
  const { data } = await request(`/reports/${form}`);
  const file = new Blob([form === "csv" ? "\ufeff" : "", data]); // Excel reads UTF-8 only after this mark
  const anchor = h("a", { href: URL.createObjectURL(file), download: `conflicts.${REPORTS[form][1]}` });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

function summary(list) {
  const failure = h("span", { role: "alert" });
  return [
    h("div", { class: "bar" },
      h("p", { class: "grow totals" }, h("strong", {}, count(list.open, "open fact")), list.settled > 0 && `, and ${list.settled} settled with ${count(list.linesToEdit, "line")} still to edit`),
      h("span", { class: "bar" }, h("span", { class: "quiet" }, "Save a report:"),
        Object.entries(REPORTS).map(([form, [label]]) => h("button", { class: "small", onclick: () => download(form).catch((error) => (failure.textContent = error.message)) }, label)), failure)),
    noted(list.note),
  ];
}

const mending = () => h("p", { class: "quiet" }, "A fact closes once its files are mended. Wire never changes them: edit the marked lines, or tell Claude ", sayThis("mend my documents from the fix list"));

async function oneFact(parameters, signal) {
  const found = await request(`/conflicts/${encodeURIComponent(parameters.id)}`).catch((error) => {
    if (error.code !== "not_found") throw error;
  });
  return [
    h("h1", {}, "One fact"),
    h("p", {}, link("fixes", {}, "← The whole fix list")),
    found ? column("fixes", parameters, [card(found.data, () => {})], signal) : h("p", { class: "notice" }, "This fact is no longer on the list. Its files may have been mended."),
  ];
}

export async function fixes(parameters, signal) {
  if (parameters.id) return oneFact(parameters, signal);
  const load = async () => (await request("/conflicts", { offset: Number(parameters.offset ?? 0) })).data;
  const [list, top] = [await load(), h("div")];
  let shown;
  function drawTop({ conflicts, ...rest }) {
    if (JSON.stringify(rest) !== shown) top.replaceChildren(h("div", {}, auditState(rest.audit), summary(rest)));
    shown = JSON.stringify(rest);
  }
  const cards = list.conflicts.map((fact) => card(fact, async () => drawTop(await load())));
  // Only a change in the facts draws the list again. A new order alone would move the cards under the reader's hand.
  const essence = (facts) => JSON.stringify(facts.map(({ returned, ...fact }) => JSON.stringify(fact)).sort());
  every(signal, async () => {
    const before = essence(cards.map((one) => one.shown()));
    const now = await load();
    if (signal.aborted || before !== essence(cards.map((one) => one.shown()))) return;
    if (essence(now.conflicts) === before) drawTop(now);
    else refresh();
  });
  drawTop(list);
  const total = list.open + list.settled;
  return [
    h("h1", {}, "Fix list"),
    top,
    cards.length ? [keyHelp({ "1": "to 9 choose the version that holds", u: "opens it again" }), mending()] : !total && h("p", { class: "notice" }, "No conflict is known."),
    column("fixes", parameters, cards, signal),
    pager("fixes", { offset: parameters.offset }, PAGE, total),
  ];
}
