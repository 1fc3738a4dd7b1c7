// The parts of the page that are words: the verdict, the holds, the faults and the step's events.

/** A traceback is folded under its last line, which says what went wrong. */
function blameLine(blame, kind) {
  const { cause, transform, detail, file } = blame;
  const lines = detail.trimEnd().split("\n");
  const gist = detail.startsWith("Traceback") ? lines.at(-1) : lines[0];
  const head = [
    element("span", kind, kind === "cause" ? cause : `${kind}: ${cause}`),
    transform && " in ",
    element("b", "", transform),
    ...(file ? [" at ", element("code", "", placeText(blame))] : []),
    gist && `: ${gist}`,
  ];
  if (lines.length === 1) return element("p", "", ...head);
  return element("details", "", element("summary", "", ...head), element("pre", "", detail));
}

function showVerdict(run) {
  const { outcome } = run;
  const verdict = outcome?.verdict ?? "unfinished";
  byId("verdict").textContent = outcome?.grade ? `${verdict}: ${outcome.grade}` : verdict;
  byId("verdict").className = `pill ${verdict}`;
  byId("input").textContent = run.input;
  document.title = `${verdict}: ${run.input} · Lowtide`;
  if (!outcome) {
    byId("blame").append(element("p", "faint", "The recording stops before the run has ended."));
    return;
  }
  const asides = (...texts) => texts.filter(Boolean).map((text) => element("p", "faint", text));
  const [first, ...others] = outcome.blame.map((blame) =>
    blameLine(blame, blame.suspect ? "suspect" : "cause"),
  );
  if (first) {
    const runner = outcome.runner.length > 0 && `The runner ${outcome.runner.join("; ")}.`;
    byId("blame").append(first, ...asides(runner, outcome.blame[0].advice), ...others);
  }
  byId("blame").append(
    ...asides(...outcome.evidence),
    ...outcome.warnings.flatMap((each) => [blameLine(each, "warning"), ...asides(each.advice)]),
  );
}

function showFacts(run, job) {
  byId("facts").textContent = [
    `seed ${run.seed}`,
    run.jobs.length > 1 && `job ${run.jobs.indexOf(job) + 1} of ${run.jobs.length}`,
    job.mode,
    counted(job.workers, "worker"),
    run.outcome && `digest ${run.outcome.digest}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function wideRow(label, className, text) {
  const cell = element("td", className, text);
  cell.colSpan = 3;
  return element("tr", "", element("td", "", label), cell);
}

/** A message names the stage that it goes to, and here the box that holds that stage. */
function ownerText(owner, job) {
  return owner.replace(/ to (.*), shard /, (whole, label) => {
    const step = job.steps.findIndex((each) => each.label === label);
    const box = job.stages.find(({ steps }) => steps.includes(step));
    return box ? ` to ${box.label}, shard ` : whole;
  });
}

function holdRows(job, stage, state) {
  const rows = state.holds.map((hold, index) => {
    const cells = [
      index === 0 ? stage.label : "",
      hold.at,
      ownerText(hold.owner, job),
      `${hold.place}\nsince step ${hold.since}`,
    ];
    return element(
      "tr",
      hold.binding ? "binding" : "",
      ...cells.map((text) => element("td", "", text)),
    );
  });
  if (state.more > 0) {
    rows.push(wideRow("", "faint", `and ${state.more.toLocaleString("en")} more, none earlier`));
  }
  if (state.trouble)
    rows.push(wideRow(rows.length > 0 ? "" : stage.label, "trouble", state.trouble));
  return rows;
}

function showHolds(job, frame, selected) {
  const rows = job.stages.flatMap((stage, id) =>
    selected === undefined || id === selected
      ? stage.steps.flatMap((step) => holdRows(job, stage, frame.steps[step]))
      : [],
  );
  if (rows.length === 0) rows.push(wideRow("", "faint", "Nothing is pending."));
  byId("holds").replaceChildren(...rows);
  byId("filter").textContent =
    selected === undefined
      ? "shaded ones are holding a watermark back"
      : `in ${job.stages[selected].label} only`;
}

function listMarks(run, onSeek) {
  const shown = run.marks.filter((mark) => mark.kind === "fault").length;
  byId("fault-count").textContent =
    (shown < run.faults ? `${shown} of ` : "") + counted(run.faults, "fault");
  for (const mark of run.marks) {
    mark.button = element(
      "button",
      "",
      element("span", "faint", `step ${mark.step}`),
      element("span", mark.kind, mark.text.replace(/^fault: /, "")),
    );
    mark.button.onclick = () => onSeek(mark.step);
    byId("marks").append(mark.button);
  }
}

function showMoment(run, frame) {
  byId("moment").replaceChildren(`${frame.text} · `, element("b", "", frame.state));
  const lines = frame.happened.map((line) => element("li", "", line));
  byId("happened").replaceChildren(
    ...(lines.length > 0 ? lines : [element("li", "faint", "Nothing to show.")]),
  );
  for (const mark of run.marks) mark.button.className = mark.step > frame.step ? "future" : "";
}
