// Unpacks the run, and keeps every part of the page at the same step.

function loadRun() {
  const run = JSON.parse(byId("run").textContent);
  const text = (number) => run.texts[number];
  const snapshots = run.snapshots.map(
    ([input, output, inputText, outputText, pending, more, trouble, holds]) => ({
      input,
      output,
      pending,
      more,
      inputText: text(inputText),
      outputText: text(outputText),
      trouble: text(trouble),
      holds: holds.map(([at, binding, owner, where, since]) => ({
        at: text(at),
        binding,
        owner: text(owner),
        place: text(where),
        since,
      })),
    }),
  );
  for (const job of run.jobs) Object.assign(job, { steps: job.stages, frames: [] });
  run.frames = run.frames.map(([step, us, stamp, job, state, happened, stages]) => ({
    step,
    us,
    text: stamp,
    job: run.jobs[job],
    state: text(state),
    happened: happened.map(text),
    steps: stages.map((number) => snapshots[number]),
  }));
  for (const frame of run.frames) frame.job.frames.push(frame);
  run.marks.sort((a, b) => a.step - b.step);
  for (const job of run.jobs) {
    job.scale = new WatermarkScale(job.frames);
    job.marks = run.marks.filter(
      ({ step }) => job.frames[0].step <= step && step <= job.frames.at(-1).step,
    );
  }
  run.jobs.at(-1).culprit = run.outcome?.blame[0]?.transform;
  return run;
}

class Page {
  constructor(run) {
    this.run = run;
    showVerdict(run);
    listMarks(run, (step) => this.seek(step));
    if (run.sampled)
      byId("sampling").textContent = `sampled at ${counted(run.frames.length, "step")}`;
    // Where watermarks only jump from -inf to +inf, time tells less than the order of the steps.
    if (run.jobs.at(-1).scale.low === Infinity) byId("axis").value = "step";
    const slider = byId("slider");
    slider.max = run.frames.length - 1;
    slider.oninput = byId("axis").onchange = () => this.show();
    slider.onchange = () => this.goTo(slider.valueAsNumber);
    byId("back").onclick = () => this.goTo(slider.valueAsNumber - 1);
    byId("forward").onclick = () => this.goTo(slider.valueAsNumber + 1);
    byId("unfold").onchange = () => this.goTo(slider.valueAsNumber);
    window.onresize = () => {
      this.drawGraph();
      this.show();
    };
    window.onhashchange = () => this.followAddress();
    this.followAddress();
  }

  /** "#step=12" asks for a step, and "#unfold" for Beam's steps. The page opens at the end. */
  followAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const step = /^\d+$/.test(asked.get("step")) ? Number(asked.get("step")) : Infinity;
    byId("slider").value = this.frameAt(step);
    byId("unfold").checked = asked.has("unfold");
    this.show();
  }

  frameAt(step) {
    return Math.max(
      0,
      this.run.frames.findLastIndex((frame) => frame.step <= step),
    );
  }

  seek(step) {
    this.goTo(this.frameAt(step));
  }

  goTo(index) {
    byId("slider").value = index;
    const unfold = byId("unfold").checked ? "&unfold" : "";
    history.replaceState(null, "", `#step=${this.show().step}${unfold}`);
  }

  select(id) {
    this.selected = id === this.selected ? undefined : id;
    this.show();
  }

  drawGraph() {
    this.graph = new PipelineGraph(this.job, (id) => this.select(id));
  }

  show() {
    const frame = this.run.frames[byId("slider").valueAsNumber];
    const unfolded = byId("unfold").checked;
    if (frame.job !== this.job || unfolded !== this.unfolded) {
      this.job = frame.job;
      this.unfolded = unfolded;
      foldJob(this.job, unfolded);
      byId("unfolding").hidden = this.job.folds.length === 0;
      this.selected = undefined;
      showFacts(this.run, this.job);
      this.drawGraph();
      this.chart = new WatermarkChart(this.job, (step) => this.seek(step));
    }
    this.graph.show(frame, this.selected);
    this.chart.show(frame, this.selected, byId("axis").value);
    showHolds(this.job, frame, this.selected);
    showMoment(this.run, frame);
    return frame;
  }
}

new Page(loadRun());
