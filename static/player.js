// Plays a recording. The server draws each screen; this only fetches them and shows them in time.
"use strict";

(() => {
  const player = document.querySelector("[data-player]");
  const [terminal, slider, clock, button] = [".terminal", "input", "output", "[data-play]"].map((part) =>
    player.querySelector(part));
  const labels = { play: button.textContent, pause: button.dataset.play };
  const longestPause = 2000;
  let turn = 0; // each action ends what the one before was doing

  function show(screen) {
    const seconds = Math.floor(screen.dataset.at / 1000);
    terminal.replaceChildren(screen);
    slider.value = screen.dataset.at;
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }

  async function go(at, playing) {
    const mine = ++turn;
    button.textContent = playing ? labels.pause : labels.play;
    for (let more = true; more; ) {
      const response = await fetch(`${player.dataset.player}?play=1&at=${at}`, { redirect: "error" }).catch(() => null);
      if (!response?.ok) break;
      const fetched = new DOMParser().parseFromString(await response.text(), "text/html");
      more = fetched.querySelector("hr") !== null;
      for (const screen of fetched.querySelectorAll("[data-at]")) {
        await new Promise((resume) => setTimeout(resume, Math.min(screen.dataset.at - at, longestPause)));
        if (mine !== turn) return;
        show(screen);
        if (!playing) return;
        at = Number(screen.dataset.at);
      }
    }
    if (mine !== turn) return;
    button.textContent = labels.play;
    if (playing) slider.value = slider.max;
  }

  button.hidden = false;
  player.querySelector("[data-seek]").hidden = true;
  button.addEventListener("click", () => {
    if (button.textContent === labels.play) return go(slider.value === slider.max ? 0 : slider.value, true);
    turn++;
    button.textContent = labels.play;
  });
  slider.addEventListener("input", () => turn++);
  slider.addEventListener("change", () => go(slider.value, button.textContent === labels.pause));
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-moment]");
    if (!link) return;
    event.preventDefault();
    player.scrollIntoView();
    go(link.dataset.moment, false);
  });
})();
