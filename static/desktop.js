// Desktop notifications for the grants in the bell. It runs after app.js, and uses its clock and helpers.
"use strict";

const desktopSwitch = (page = document) => page.querySelector("[data-desktop]");
const desktopIsOn = () => Notification.permission === "granted" && localStorage.desktop === "on";

function drawDesktopSwitch() {
  const button = desktopSwitch();
  if (!button) return;
  const state = Notification.permission === "denied" ? "blocked" : desktopIsOn() ? "on" : "off";
  button.textContent = button.dataset[state];
  button.hidden = false;
}

async function flipDesktopSwitch() {
  const wanted = !desktopIsOn() && (await Notification.requestPermission()) === "granted";
  localStorage.desktop = wanted ? "on" : "off";
  drawDesktopSwitch();
}

// The latest threshold that each grant has passed, unless it was announced. More time makes new thresholds.
function dueNotices(notices) {
  const now = Date.now() + skew;
  const announced = JSON.parse(localStorage.announced ?? "{}");
  return notices.flatMap((notice) => {
    const passed = notice.thresholds.findLast((at) => Date.parse(at) <= now);
    const left = Date.parse(notice.end) - now;
    const key = `${notice.link} ${notice.end}`;
    const told = announced[key] && Date.parse(announced[key]) >= Date.parse(passed);
    return passed && left > 0 && !told ? [{ ...notice, key, passed, left }] : [];
  });
}

function announce({ title, body, link, key, passed, left }) {
  const recent = ([, at]) => Date.now() + skew - Date.parse(at) < 24 * 3600000;
  const announced = Object.entries(JSON.parse(localStorage.announced ?? "{}")).filter(recent);
  localStorage.announced = JSON.stringify({ ...Object.fromEntries(announced), [key]: passed });
  const notification = new Notification(title, { body: body.replace("%", span(left)), tag: `${key} ${passed}` });
  notification.addEventListener("click", () => {
    notification.close();
    // A new tab leaves alone whatever was being typed in this one.
    if (!window.open(link)) location.assign(link);
  });
}

// Unlike the bell, this also asks in a hidden tab. It asks just before announcing too, as the end may have moved.
async function watchGrants() {
  const noticesIn = (page) => JSON.parse(desktopSwitch(page)?.dataset.desktop ?? "[]");
  let notices = noticesIn(document);
  let askedAt = Date.now();
  document.getElementById("bell")?.addEventListener("polled", () => (notices = noticesIn(document)));
  for (; ; await new Promise((resume) => setTimeout(resume, 1000))) {
    if (!desktopIsOn() || (Date.now() - askedAt < 60000 && dueNotices(notices).length === 0)) continue;
    const response = await quietly("/notifications/bell");
    askedAt = Date.now();
    if (response?.ok) notices = noticesIn(await parse(response));
    if (response?.status === 401) notices = [];
    dueNotices(notices).forEach(announce);
  }
}

// Locks, like notifications, need HTTPS or localhost. One tab holds this one until it closes, and then the next does.
if (desktopSwitch() && window.Notification && navigator.locks) {
  const bell = document.getElementById("bell");
  bell.addEventListener("click", (event) => event.target.matches("[data-desktop]") && flipDesktopSwitch());
  bell.addEventListener("polled", drawDesktopSwitch);
  addEventListener("storage", drawDesktopSwitch);
  drawDesktopSwitch();
  navigator.locks.request("desktop notifications", watchGrants);
}
