// The page holds no state of the study: it shows the pipeline's, and passes on what the experimenter asks for.

import { follow, refresh } from "./connection.js";
import { byId, setText, show } from "./dom.js";
import { showLive } from "./live.js";
import { showParticipant } from "./participant.js";
import { showPicture } from "./picture.js";
import { cancelPlacing } from "./placing.js";
import { showReadiness } from "./ready.js";
import { showRecord } from "./record.js";
import { showResults } from "./results.js";
import { showSetup } from "./setup.js";
import { showTable } from "./table.js";

const VIEWS = [showNext, showPicture, showTable, showLive, showReadiness, showSetup, showParticipant, showRecord, showResults];
const links = [...document.querySelectorAll("nav a")];

function showNext(state) {
  const next = byId("next");
  show(next, state);
  if (!state) return;
  next.hash = state.next.part;
  next.classList.toggle("urgent", state.next.is_urgent);
  setText(byId("next-label"), state.next.is_urgent ? "Now:" : "Next:");
  setText(byId("next-text"), state.next.text);
}

function openPart() {
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const part = current.hash.slice(1);
  document.body.dataset.part = part;
  for (const link of links) link.setAttribute("aria-current", link === current ? "page" : "false");
  for (const section of document.querySelectorAll("[data-parts]")) show(section, section.dataset.parts.includes(part));
  cancelPlacing();
  refresh();
}

addEventListener("hashchange", openPart);
document.addEventListener("visibilitychange", () => {
  showPicture(null); // a page that comes back from sleep must not show its last picture
  refresh();
});
openPart();
follow(
  () => !document.hidden && !byId("picture").hidden,
  (state) => VIEWS.forEach((view) => view(state)),
);
