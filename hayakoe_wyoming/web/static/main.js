import * as dictionary from "./dictionary.js";
import { $, notify, report } from "./dom.js";
import { switchLanguage, translatePage } from "./language.js";
import * as status from "./status.js";
import * as tryOut from "./try.js";
import * as voices from "./voices.js";

const VIEWS = { try: tryOut, dictionary, voices, status };
const POLL_MS = 1000;
let polling, hasFailed;

const viewName = () => Object.keys(VIEWS).find((name) => location.hash === `#${name}`) ?? "try";

async function refresh() {
  try {
    await VIEWS[viewName()].refresh();
    if (hasFailed) notify();
    hasFailed = false;
  } catch (error) {
    report(error);
    hasFailed = true;
  }
  clearTimeout(polling);
  if (VIEWS[viewName()].isLive && !document.hidden) polling = setTimeout(refresh, POLL_MS);
}

function showView() {
  const name = viewName();
  for (const view of document.querySelectorAll("[data-view]")) {
    view.hidden = view.dataset.view !== name;
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${name}`);
  }
  notify();
  refresh();
}

$("#language").onclick = switchLanguage;
$("main .notice").onclick = () => getSelection().isCollapsed && notify();
addEventListener("hashchange", showView);
document.addEventListener("visibilitychange", refresh);
translatePage();
showView();
