// The boxes in rows, each below all that it reads from, coloured by output watermark.

const BOX = { height: 42, perLine: 18, gapX: 14, narrowest: 150, perLetter: 8.5 };

const LEAST_ZOOM = 0.7;
const ROW_GAP = { least: 18, most: 46 };

/** Rows of cells. An edge that passes a row gets a thin cell there, so that it crosses no box. */
function arrange(stages) {
  const depths = [];
  const readers = stages.map(() => []);
  stages.forEach((stage, id) => {
    const above = [...stage.inputs, ...stage.sides];
    above.forEach((from) => readers[from].push(id));
    depths.push(Math.max(-1, ...above.map((from) => depths[from])) + 1);
  });
  for (let id = stages.length - 1; id >= 0; id--) {
    if (readers[id].length > 0) depths[id] = Math.min(...readers[id].map((to) => depths[to])) - 1;
  }
  const rows = [];
  const addCell = (depth, cell) => ((rows[depth] ??= []).push(cell), cell);
  const boxes = stages.map(({ transforms }, id) => {
    const height = BOX.height + (transforms.length - 1) * BOX.perLine;
    return addCell(depths[id], { id, height, above: [] });
  });
  const trails = boxes.map((box) => [box]);
  const edges = [];
  stages.forEach((stage, id) => {
    [...stage.inputs, ...stage.sides].forEach((from, index) => {
      const trail = trails[from];
      const length = depths[id] - depths[from];
      while (trail.length < length) {
        trail.push(addCell(depths[from] + trail.length, { above: [trail.at(-1)] }));
      }
      boxes[id].above.push(trail[length - 1]);
      edges.push({ from: trail[length - 1], to: boxes[id], side: index >= stage.inputs.length });
    });
  });
  for (const trail of trails) {
    trail.slice(1).forEach((to, index) => edges.push({ from: trail[index], to }));
  }
  return { rows, boxes, edges };
}

/** Gives each cell its centre and width. Returns the size of the whole. */
function place(rows, widest, { clientWidth, clientHeight }) {
  const available = clientWidth - 18;
  const heights = rows.map((row) => Math.max(...row.map((cell) => cell.height ?? 0)));
  const spare = (clientHeight - 12 - heights.reduce((a, b) => a + b)) / rows.length;
  const gapY = Math.max(ROW_GAP.least, Math.min(ROW_GAP.most, spare));
  const isBox = (cell) => cell.id !== undefined;
  for (const row of rows) {
    const fitting = (available - row.length * BOX.gapX) / row.filter(isBox).length;
    const box = Math.max(BOX.narrowest, Math.min(widest, fitting));
    for (const cell of row) cell.width = isBox(cell) ? box : 0;
  }
  const span = (cell) => cell.width + BOX.gapX;
  const rowSpan = (row) => row.reduce((sum, cell) => sum + span(cell), 0);
  const width = Math.max(...rows.map(rowSpan));
  const pull = (cell) =>
    cell.above.reduce((sum, above) => sum + above.x, 0) / cell.above.length || width;
  let top = 8;
  rows.forEach((row, depth) => {
    let left = (width - rowSpan(row)) / 2;
    for (const cell of row.sort((a, b) => pull(a) - pull(b))) {
      cell.x = left + span(cell) / 2;
      cell.y = top;
      cell.height ??= heights[depth];
      cell.rowEnd = top + heights[depth];
      left += span(cell);
    }
    top += heights[depth] + gapY;
  });
  return { width, height: top - gapY + 4 };
}

function drawEdges(edges) {
  const SVG = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(SVG, "svg");
  for (const { from, to, side } of edges) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    const middle = (from.rowEnd + to.y) / 2;
    const curve = `C${from.x},${middle} ${to.x},${middle} ${to.x},${to.y}`;
    const through = to.id === undefined ? `v${to.height}` : "";
    path.setAttribute("d", `M${from.x},${from.y + from.height}V${from.rowEnd}${curve}${through}`);
    if (side) path.classList.add("side");
  }
  return svg;
}

/** A box has room for the time of day, but not for the date. */
const briefTime = (text) =>
  text.replace("end-of-global-window", "global end").replace(/^.*T([\d:]+).*Z$/, "$1");

const briefPlace = (transform) => placeText(transform).replace(/^.*\//, "");

function transformLine(transform, job) {
  const line = element("div", transform.name === job.culprit ? "culprit" : "");
  line.append(element("b", "", transform.name), element("small", "", briefPlace(transform)));
  if (transform.file) line.title = `${transform.name}\n${placeText(transform)}`;
  return line;
}

class PipelineGraph {
  constructor(job, onSelect) {
    this.job = job;
    const { rows, boxes, edges } = arrange(job.stages);
    const letters = (transform) => transform.name.length + briefPlace(transform).length;
    const longest = Math.max(...job.stages.flatMap((stage) => stage.transforms.map(letters)));
    const { width, height } = place(rows, 30 + longest * BOX.perLetter, byId("graph"));
    this.buttons = job.stages.map((stage, id) => {
      const button = element(
        "button",
        "",
        element("i"),
        ...stage.transforms.map((transform) => transformLine(transform, job)),
        element("span"),
      );
      button.title = stage.steps
        .map((step) => job.steps[step])
        .flatMap(({ label, kind, members }) => [`${label} (${kind})`, ...members])
        .join("\n");
      const box = boxes[id];
      button.style.cssText = `left:${box.x - box.width / 2}px;top:${box.y}px;`;
      button.style.cssText += `width:${box.width}px;height:${box.height}px`;
      button.onclick = () => onSelect(id);
      return button;
    });
    const board = element("div", "board", drawEdges(edges), ...this.buttons);
    const zoom = Math.max(LEAST_ZOOM, Math.min(1, (byId("graph").clientWidth - 18) / width));
    board.style.cssText = `width:${width}px;height:${height}px;zoom:${zoom}`;
    byId("graph").replaceChildren(board);
    const blamed = boxes[job.stages.findIndex((stage) => stage.blamed)];
    if (!blamed) return;
    const { clientWidth, clientHeight } = byId("graph");
    byId("graph").scrollTo(blamed.x * zoom - clientWidth / 2, blamed.y * zoom - clientHeight / 2);
  }

  show(frame, selected) {
    frame.stages.forEach((state, id) => {
      const button = this.buttons[id];
      const height = this.job.scale.heightOf(state.output);
      const colour =
        height === INFINITE.below ? "waiting" : height === INFINITE.above ? "complete" : "moving";
      button.className = `stage ${colour}${this.job.stages[id].blamed ? " blamed" : ""}`;
      button.style.setProperty("--progress", `${100 * Math.max(0, Math.min(1, height))}%`);
      button.setAttribute("aria-pressed", id === selected);
      button.firstChild.textContent = state.pending > 0 ? state.pending.toLocaleString("en") : "";
      button.lastChild.textContent = `${briefTime(state.inputText)} → ${briefTime(state.outputText)}`;
      button.lastChild.title = `input ${state.inputText}, output ${state.outputText}`;
    });
  }
}
