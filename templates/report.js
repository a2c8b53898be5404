// Shows the pair under the pointer on each confusability matrix.
const card = document.getElementById("pair");
for (const figure of document.querySelectorAll("figure[data-pairs]")) {
  const { names, faces, values, scale } = JSON.parse(figure.dataset.pairs);
  const cells = figure.querySelector(".cells");
  cells.addEventListener("pointermove", (event) => {
    const box = cells.getBoundingClientRect();
    const index = (share) => Math.max(0, Math.min(names.length - 1, Math.floor(share * names.length)));
    const pair = [index((event.clientY - box.top) / box.height), index((event.clientX - box.left) / box.width)];
    card.querySelectorAll("img").forEach((image, side) => {
      image.hidden = faces.length === 0;
      if (!image.hidden) image.src = faces[pair[side]];
    });
    // Only the lower triangle is stored.
    const value = values[Math.max(...pair)][Math.min(...pair)];
    const said = value === null ? "never judged" : `${scale}: ${value}`;
    card.querySelector("p").textContent = `${names[pair[0]]} and ${names[pair[1]]}\n${said}`;
    card.hidden = false;
    card.style.left = `${Math.min(event.clientX + 16, innerWidth - card.offsetWidth - 24)}px`;
    const below = event.clientY + 16;
    card.style.top = `${below + card.offsetHeight < innerHeight ? below : below - 32 - card.offsetHeight}px`;
  });
  cells.addEventListener("pointerleave", () => (card.hidden = true));
}
