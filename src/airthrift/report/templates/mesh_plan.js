// Draws `data` on two canvases. Node ids reach the page only through fillText and textContent.
const { nodes, hops, grid } = data;
const COLOURS = { "": "#3b78b8", multi: "#009e73", risk: "#e69f00", cut: "#b4bac4", sink: "#111" };
const SELECTED = "#d1342f";
const [mapCanvas, gridCanvas, tip, find] = ["map", "grid", "tip", "find"].map((id) => document.getElementById(id));
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const span = (values) => [-largest(values.map((value) => -value)), largest(values)];
const ringed = new Set(nodes.ringed);
const view = { scale: 1, fitted: 1, left: 0, top: 0 };
let selected = -1;

function pen(canvas, height = canvas.clientHeight) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return context;
}

function showTip(event, lines) {
  tip.style.display = lines.length ? "block" : "none";
  tip.textContent = lines.join("\n");
  tip.style.left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20) + "px";
  tip.style.top = Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 8) + "px";
}

// The map

const at = (node) => [view.left + data.x[node] * view.scale, view.top - data.y[node] * view.scale];

function fitMap() {
  const [[x0, x1], [y0, y1]] = [span(data.x), span(data.y)];
  const [width, height] = [mapCanvas.clientWidth, mapCanvas.clientHeight];
  view.scale = view.fitted = Math.min((width - 80) / (x1 - x0 || 1), (height - 50) / (y1 - y0 || 1));
  view.left = (width - (x0 + x1) * view.scale) / 2;
  view.top = (height + (y0 + y1) * view.scale) / 2;
}

function drawMap() {
  const context = pen(mapCanvas);
  const inView = nodes.id.length / (view.scale / view.fitted) ** 2;
  const radius = Math.max(0.7, Math.min(5, 85 / Math.sqrt(inView)));
  const heaviest = largest(hops.packets) || 1;
  const onRoute = new Set();
  hops.tx.forEach((tx, first) => {
    for (let hop = first; tx === selected && hop >= 0; hop = hops.next[hop]) onRoute.add(hop);
  });
  hops.tx.forEach((tx, hop) => {
    context.beginPath();
    context.setLineDash(hops.high[hop] ? [5, 4] : []);
    context.strokeStyle = onRoute.has(hop) ? SELECTED : hops.high[hop] ? "#009e73" : "#5f7f9fcc";
    context.lineWidth = hops.high[hop] ? 1 : 0.4 + Math.max(radius, 2) * 1.3 * (hops.packets[hop] / heaviest) ** 0.7;
    context.moveTo(...at(tx));
    context.lineTo(...at(hops.rx[hop]));
    context.stroke();
  });
  context.setLineDash([]);
  for (const onTop of [false, true]) {
    nodes.kind.forEach((kind, node) => {
      if ((kind === "sink" || ringed.has(nodes.id[node])) === onTop) drawNode(context, node, radius, inView < 160);
    });
  }
}

function drawNode(context, node, radius, isLabelled) {
  const [x, y] = at(node);
  const kind = nodes.kind[node];
  const size = kind && kind !== "cut" ? radius + 1.5 : radius;
  context.fillStyle = node === selected ? SELECTED : COLOURS[kind];
  context.beginPath();
  if (kind === "sink") context.rect(x - size, y - size, 2 * size, 2 * size);
  else context.arc(x, y, size, 0, 2 * Math.PI);
  context.fill();
  const isMarked = node === selected || ringed.has(nodes.id[node]);
  if (isMarked) {
    context.beginPath();
    context.arc(x, y, size + 4, 0, 2 * Math.PI);
    [context.strokeStyle, context.lineWidth] = [SELECTED, 2];
    context.stroke();
  }
  if (isMarked || (isLabelled && kind !== "cut" && nodes.id[node].length * radius < 42)) {
    context.fillStyle = "#1c2430";
    context.fillText(nodes.id[node], x + size + 3, y - size - 1);
  }
}

function nodeAt(event) {
  let [closest, gap] = [-1, 12];
  for (let node = 0; node < nodes.id.length; node++) {
    const [x, y] = at(node);
    const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
    if (distance < gap) [closest, gap] = [node, distance];
  }
  return closest;
}

function describeNode(node) {
  if (node < 0) return [];
  if (nodes.kind[node] === "cut") return [nodes.id[node], "no way to a sink"];
  const lines = [nodes.id[node], `${nodes.carried[node]} packets a frame`, `radio on ${(100 * nodes.duty[node]).toFixed(1)}%`];
  return nodes.latency[node] ? [...lines, `at a sink after ${nodes.latency[node]} s`] : lines;
}

function select(node) {
  selected = node;
  drawMap();
  drawGrid();
}

let dragged = 0;
mapCanvas.onpointerdown = () => (dragged = 0);
mapCanvas.onclick = (event) => dragged < 4 && select(nodeAt(event));
mapCanvas.onpointermove = (event) => {
  if (!event.buttons) return showTip(event, describeNode(nodeAt(event)));
  dragged += Math.hypot(event.movementX, event.movementY);
  view.left += event.movementX;
  view.top += event.movementY;
  drawMap();
};
mapCanvas.onwheel = (event) => {
  const factor = Math.max(Math.exp(-event.deltaY / 400), view.fitted / view.scale);
  if (Math.abs(factor - 1) < 1e-9) return; // fully zoomed out: let the page scroll
  event.preventDefault();
  view.left = event.offsetX + (view.left - event.offsetX) * factor;
  view.top = event.offsetY + (view.top - event.offsetY) * factor;
  view.scale *= factor;
  drawMap();
};
find.oninput = () => select(nodes.id.indexOf(find.value.trim()));

// The grid, folded into bands so that any length fits the page

const MARGIN = { left: 34, top: 16 };
const firstCell = [0];
grid.counts.forEach((count, square) => firstCell.push(firstCell[square] + count));
const hopsIn = (square) => grid.hops.slice(firstCell[square], firstCell[square + 1]);

function gridShape() {
  const columns = Math.min(Math.max(grid.length, 40), Math.max(110, 10 * Math.ceil(Math.sqrt(grid.length * grid.rows) / 8)));
  const side = (gridCanvas.clientWidth - MARGIN.left) / columns;
  return { columns, side, band: grid.rows * side + MARGIN.top + 4 };
}

function drawGrid() {
  const { columns, side, band } = gridShape();
  const context = pen(gridCanvas, Math.ceil(grid.length / columns) * band);
  const [fullest, inner] = [largest(grid.counts) || 1, side > 4 ? side - 1 : side];
  grid.counts.forEach((count, square) => {
    const [slot, row] = [Math.floor(square / grid.rows), square % grid.rows];
    const x = MARGIN.left + (slot % columns) * side;
    const y = Math.floor(slot / columns) * band + MARGIN.top + row * side;
    const isSelected = selected >= 0 && hopsIn(square).some((hop) => hops.tx[hop] === selected || hops.rx[hop] === selected);
    const shade = `hsl(${row < grid.channels ? 211 : 164} 55% ${80 - (48 * count) / fullest}%)`;
    context.fillStyle = isSelected ? SELECTED : count ? shade : square ? "#f3f5f8" : "#8a93a1";
    context.fillRect(x, y, inner, inner);
    context.fillStyle = "#5b6675";
    if (row === 0 && (slot % columns) % (side > 6 ? 10 : 50) === 0) context.fillText(slot, x, y - 4);
    if (slot % columns === 0 && side > 9) context.fillText(row < grid.channels ? row : "high", 4, y + side / 2 + 4);
  });
}

gridCanvas.onpointermove = (event) => {
  const { columns, side, band } = gridShape();
  const column = Math.floor((event.offsetX - MARGIN.left) / side);
  const row = Math.floor(((event.offsetY % band) - MARGIN.top) / side);
  const slot = Math.floor(event.offsetY / band) * columns + column;
  if (column < 0 || row < 0 || row >= grid.rows || slot >= grid.length) return showTip(event, []);
  const square = slot * grid.rows + row;
  const links = hopsIn(square).slice(0, 12).map((hop) => `${nodes.id[hops.tx[hop]]} → ${nodes.id[hops.rx[hop]]}`);
  const place = `slot ${slot}, ${row < grid.channels ? "channel offset " + row : "high-speed"}`;
  showTip(event, [`${place}: ${square ? grid.counts[square] + " in use" : "the shared cell"}`, ...links]);
};
mapCanvas.onpointerleave = gridCanvas.onpointerleave = (event) => showTip(event, []);

onresize = () => {
  fitMap();
  select(selected);
};
onresize();
document.body.dataset.drawn = nodes.id.length;
