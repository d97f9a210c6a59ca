// The live socket, and polling while it is down. Messages only say when to look: the routes are the truth.

import { Problem, get } from "./api.js";

const POLL_MS = 2000;
const QUIET_MS = 700;
const LONGEST_WAIT_MS = 15000;
const news = new EventTarget();

export function connect(onChange) {
  let failures = 0;
  const missed = () => news.dispatchEvent(new Event("missed"));

  function open() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/live`);
    socket.onopen = () => {
      failures = 0;
      onChange(true);
      missed();
    };
    socket.onmessage = ({ data }) => news.dispatchEvent(new CustomEvent("message", { detail: JSON.parse(data) }));
    socket.onclose = () => {
      onChange(false);
      openLater();
    };
  }

  // A refused socket does not say why, so the session is checked first. That waits a moment,
  // since after a change of password the new cookie is still on its way.
  function openLater() {
    setTimeout(() => get("/auth/validate").then(open, openLater), Math.min(1000 * 2 ** failures++, LONGEST_WAIT_MS));
  }

  open();
  setInterval(() => failures && !document.hidden && missed(), POLL_MS);
}

export const onMessage = (listener, signal) =>
  news.addEventListener("message", (it) => listener(it.detail), { signal });

/** Called whenever messages may have been lost: every few seconds while the socket is down, and when it opens. */
export const onMissed = (listener, signal) => news.addEventListener("missed", listener, { signal });

/** For a look in the background, which the next one makes good. */
export function ignoreProblem(error) {
  if (!(error instanceof Problem)) throw error;
}

/** Runs `refresh` after each message that `matters`, and whenever one may have been lost. Runs never overlap. */
export function follow(matters, refresh, signal, pause = QUIET_MS) {
  let due = false;
  let running = false;

  async function run() {
    due = true;
    if (running) return;
    running = true;
    while (due && !signal?.aborted) {
      due = false;
      await refresh().catch(ignoreProblem).catch(reportError);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    running = false;
  }

  onMessage((message) => matters(message) && run(), signal);
  onMissed(run, signal);
  return run;
}

export const aboutDocuments = (message) => /^(ingestion|document)\./.test(message.type);

/** For what the socket says nothing about. */
export function every(ms, refresh, signal) {
  const timer = setInterval(
    () => (signal.aborted ? clearInterval(timer) : document.hidden || refresh().catch(ignoreProblem)),
    ms,
  );
}
