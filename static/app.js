// Pages work without this script. It keeps the bell and a page's live parts up to date, and adds
// countdowns and copy buttons.
"use strict";

const all = (selector) => document.querySelectorAll(selector);

// Countdowns follow the server's clock, which is the one that ends grants.
const skew = Date.parse(document.body.dataset.now) - Date.now();

// The same rule as locales.Span.
function span(ms) {
  if (ms < 60000) return `${Math.ceil(ms / 1000)} s`;
  const minutes = Math.ceil(ms / 60000);
  const two = (large, largeUnit, small, smallUnit) => `${large} ${largeUnit}` + (small ? ` ${small} ${smallUnit}` : "");
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return two(Math.floor(minutes / 60), "h", minutes % 60, "min");
  return two(Math.floor(minutes / 1440), "d", Math.floor(minutes / 60) % 24, "h");
}

function tick() {
  const now = Date.now() + skew;
  for (const time of all("[data-countdown]")) {
    const left = Date.parse(time.dateTime) - now;
    const text = left > 0 ? time.dataset.countdown.replace("%", span(left)) : time.dataset.over;
    if (time.textContent === text) continue;
    time.textContent = text;
    time.classList.toggle("!text-danger", left <= 0);
    if (left <= 0) poll(); // the end may have been moved since the page was drawn
  }
  for (const bar of all("progress[data-end]")) bar.value = Math.max(0, (Date.parse(bar.dataset.end) - now) / 1000);
}
setInterval(tick, 1000);

// Fetches a page without counting as the person's activity. After a failure, the next poll tries again.
const quietly = (address) => fetch(address, { redirect: "error", headers: { "Curfew-Poll": "1" } }).catch(() => null);
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// Replaces what is in an element, unless the person is using it.
function update(element, fresh) {
  const inUse = element.querySelector(":focus, :popover-open") || !getSelection().isCollapsed;
  if (fresh && !inUse) element.replaceChildren(...fresh.childNodes);
}

async function pollBell() {
  const bell = document.getElementById("bell");
  if (!bell || document.hidden) return;
  const response = await quietly("/notifications/bell");
  if (response?.status === 401) return bell.remove();
  if (!response?.ok) return;
  const fresh = await parse(response);
  for (const part of ["summary", ".menu-panel"]) update(bell.querySelector(part), fresh.querySelector(part));
  bell.dispatchEvent(new Event("polled"));
}

async function pollPage() {
  const source = document.querySelector("[data-live]")?.dataset.source;
  if (document.hidden || !source) return;
  const response = await quietly(source);
  if (!response?.ok) return;
  const fresh = await parse(response);
  for (const part of all("[data-live]")) update(part, fresh.getElementById(part.id));
  showCopyButtons();
}

function poll() {
  pollBell();
  pollPage();
}
setInterval(poll, 60000);
document.addEventListener("visibilitychange", poll);
const pace = Math.min(...[...all("[data-live]")].map((part) => part.dataset.live));
if (pace < 60) setInterval(pollPage, pace * 1000);

// A part of the page that waits for something is fetched again until it says that it is settled.
async function follow(part) {
  if (part.querySelector("[data-settled]")) return;
  const response = document.hidden ? null : await fetch(part.dataset.follow, { redirect: "error" }).catch(() => null);
  const fresh = document.createElement("div");
  if (response?.ok) fresh.innerHTML = await response.text();
  if (response?.ok && fresh.textContent !== part.textContent) part.replaceChildren(...fresh.childNodes);
  setTimeout(follow, 1500, part);
}
for (const part of all("[data-follow]")) follow(part);

async function copy(button) {
  const source = button.closest("[data-copyable]").querySelector("code");
  // There is no clipboard on a page served over plain HTTP, so the text is left selected instead.
  if (!navigator.clipboard) return getSelection().selectAllChildren(source);
  await navigator.clipboard.writeText(source.textContent);
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.copy;
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}
function showCopyButtons() {
  for (const button of all("[data-copy]")) button.hidden = false;
}
showCopyButtons();

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (button) copy(button);
  for (const menu of all("details.menu[open]")) menu.open = menu.contains(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of all("details.menu[open]")) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A cluster with a ceiling takes only some roles. One that is chosen already stays, and the server says what is wrong.
for (const roles of all("select[data-offers]")) {
  const offers = JSON.parse(roles.dataset.offers);
  const narrow = () => {
    const fitting = offers[roles.form.elements.cluster.value];
    for (const option of roles.options) option.disabled = !option.selected && fitting?.includes(option.value) === false;
  };
  roles.form.addEventListener("change", narrow);
  narrow();
}

// A newcomer's form starts on the browser's zone.
for (const select of all("select[data-guess-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (![...select.options].some((option) => option.value === zone)) select.add(new Option(zone, zone));
  select.value = zone;
}

// "Forgot my password" keeps the workspace that was typed.
document.querySelector("[data-forgot]")?.addEventListener("click", (event) => {
  event.currentTarget.search = new URLSearchParams({ tenant: document.getElementById("field-tenant").value });
});

for (const button of all("[data-choose-all]")) {
  button.hidden = false;
  button.addEventListener("click", () => button.form.querySelectorAll("[name=ids]").forEach((box) => (box.checked = true)));
}

// Passkeys are encoded here, because the browser's own JSON functions are missing from older ones, and throw on the
// credentials that password managers hand back.
const fromBase64URL = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const toBase64URL = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

async function askForPasskey(publicKey) {
  publicKey.challenge = fromBase64URL(publicKey.challenge);
  for (const named of [publicKey.user, ...(publicKey.excludeCredentials ?? [])]) {
    if (named) named.id = fromBase64URL(named.id);
  }
  const credential = await navigator.credentials[publicKey.user ? "create" : "get"]({ publicKey });
  const response = {};
  for (const field of ["clientDataJSON", "attestationObject", "authenticatorData", "signature", "userHandle"]) {
    if (credential.response[field]) response[field] = toBase64URL(credential.response[field]);
  }
  return JSON.stringify({ id: credential.id, rawId: toBase64URL(credential.rawId), type: credential.type, response });
}

// A passkey's button asks the browser, and sends its form with the answer.
for (const button of all("[data-passkey]")) {
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    try {
      button.form.elements[button.dataset.passkey].value = await askForPasskey(JSON.parse(button.dataset.options));
      button.form.submit();
    } catch (error) {
      const message = button.nextElementSibling;
      message.textContent = error.name === "InvalidStateError" ? message.dataset.held : message.dataset.stopped;
      message.hidden = false;
    }
  });
}
