// Asks the pipeline for its state, one request at a time, so that a slow browser only gets fewer.

import { byId, setText, show } from "./dom.js";
import { ask } from "./question.js";

const PERIOD = 100; // milliseconds
const SLOW_PERIOD = 250; // without a picture
const RETRY_PERIOD = 500;
const MESSAGE_TIME = 30000;
const PATIENCE = 1200; // for a state, after which the page no longer shows the present

export const token = new URLSearchParams(location.search).get("token") ?? "";
const headers = { Authorization: `token ${token}` };

const TROUBLES = {
  lost: ["No connection to the pipeline", "Trying again. If the pipeline still runs, its recording goes on."],
  refused: ["This address has no valid token", "Open the address that the console printed when it last started."],
};

let wake = () => {};
let waiting = []; // for a state that was asked for after their control had ended

export const refresh = () =>
  new Promise((resolve) => {
    waiting.push(resolve);
    wake();
  });

export async function read(path, patience) {
  const response = await fetch(path, { headers, signal: AbortSignal.timeout(patience) });
  if (!response.ok) throw response;
  return response.json();
}

function showConnection(connection) {
  document.body.dataset.connection = connection;
  show(byId("disconnected"), connection in TROUBLES);
  const [title, text] = TROUBLES[connection] ?? ["", ""];
  setText(byId("disconnected-title"), title);
  setText(byId("disconnected-text"), text);
}

// `onState` gets null while there is no connection.
export async function follow(wantsPicture, onState) {
  for (;;) {
    const [started, served, withPicture] = [performance.now(), waiting, wantsPicture()];
    waiting = [];
    let state = null;
    try {
      state = await read(withPicture ? "api/state?picture" : "api/state", PATIENCE);
      showConnection("open");
      onState(state);
    } catch (failure) {
      if (state) reportError(failure); // a state that cannot be shown leaves no old picture either
      state = null;
      showConnection(failure.status === 403 ? "refused" : "lost");
      onState(null);
    }
    served.forEach((resolve) => resolve());
    const period = state ? (withPicture ? PERIOD : SLOW_PERIOD) : RETRY_PERIOD;
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, waiting.length ? 0 : started + period - performance.now());
    });
  }
}

let fading;

export function say(level, text) {
  clearTimeout(fading);
  fading = setTimeout(() => show(byId("message"), false), MESSAGE_TIME);
  const message = byId("message");
  message.firstElementChild.className = `sign ${level}`;
  setText(byId("message-text"), text.replace(/^\p{Ll}/u, (first) => first.toUpperCase()));
  show(message, text);
}

byId("message").querySelector("button").onclick = () => say("", "");

async function send(name, parameters) {
  try {
    const response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(parameters) });
    return await response.json();
  } catch {
    return { refusal: "The pipeline did not answer. See whether it was done before you try again." };
  }
}

// Gives whether it was done. Its `button` is busy until the page shows the outcome, and ignores a second press.
export async function control(name, parameters = {}, button = null) {
  if (button?.getAttribute("aria-busy")) return false;
  button?.setAttribute("aria-busy", "true");
  let answer = await send(name, parameters);
  if (answer.question && (await ask(answer.question, "Yes", null, true))) answer = await send(name, { ...parameters, is_sure: true });
  const { refusal, question, warning } = answer;
  say(refusal ? "red" : "amber", refusal ?? warning ?? "");
  await refresh();
  button?.removeAttribute("aria-busy");
  return !refusal && !question;
}
