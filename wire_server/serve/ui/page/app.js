// The address after # holds all of the state, so links and the back button work.
import { fixes } from "./fixes.js";
import { NARROW, graph } from "./graph.js";
import { overview } from "./overview.js";
import { STOPPED, every, h, link, refresh } from "./parts.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { source } from "./source.js";

const VIEWS = new Map(Object.entries({ "": overview, fixes, review, search, source, graph }));
const main = document.querySelector("main");
const stopped = document.querySelector("#stopped");
let showing = new AbortController();

function failure(error) {
  return h("p", { class: "notice error", role: "alert" }, error.message, " ", link("", {}, "Go to the overview"));
}

/** A refresh keeps the reader's place: the scroll position, and the control in hand. */
async function show(event) {
  showing.abort();
  const { signal } = (showing = new AbortController());
  const [name, query] = location.hash.replace(/^#\/?/, "").split("?");
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    if (!VIEWS.has(name)) throw new Error("There is no such view.");
    content = await VIEWS.get(name)(Object.fromEntries(new URLSearchParams(query)), signal);
  } catch (error) {
    content = failure(error);
  }
  if (signal.aborted) return;
  const [isRefresh, held, top] = [event?.type === "refresh", document.activeElement.dataset.keep, scrollY];
  main.replaceChildren(h("div", { "data-view": name || "overview" }, content));
  main.removeAttribute("aria-busy");
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", tab.hash === `#/${name}` ? "page" : "false");
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · Wire`;
  scrollTo(0, isRefresh ? top : 0);
  const kept = isRefresh && held && main.querySelector(`[data-keep="${CSS.escape(held)}"]`);
  (kept || main.querySelector("[data-focus]") || (event && main))?.focus({ preventScroll: true });
  if (!isRefresh) main.querySelector("[data-focus=scroll]")?.scrollIntoView({ block: "start" });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("refresh", show);
NARROW.addEventListener("change", () => main.querySelector("svg") && refresh());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  const box = main.querySelector("input[type=search]");
  if (box) box.select();
  else location.hash = "#/search";
});
stopped.textContent = STOPPED;
every(new AbortController().signal, async () => {
  const answers = await fetch("/healthz").then(() => true, () => false);
  if (answers && !stopped.hidden) refresh();
  stopped.hidden = answers;
});
show();
