// The boxes that the page shows of a job: one for each of its stages, or one for all the stages
// that Beam makes of one transform of the user's. A box lists its stages in `steps`.

/** Links each fold to those it reads from, and puts it after them. */
function linkFolds(job) {
  const boxes = job.folds.map((fold) => ({ ...fold, inputs: [], sides: [], entries: [] }));
  const boxOf = [];
  for (const box of boxes) for (const id of box.steps) boxOf[id] = box;
  const withUpstream = (box, found = new Set(), order = []) => {
    if (found.has(box)) return order;
    found.add(box);
    for (const from of [...box.inputs, ...box.sides]) withUpstream(from, found, order);
    order.push(box);
    return order;
  };
  job.steps.forEach((step, id) => {
    const box = boxOf[id];
    if (step.inputs.length === 0 || step.inputs.some((from) => boxOf[from] !== box))
      box.entries.push(id);
    for (const kind of ["inputs", "sides"]) {
      for (const from of step[kind].map((input) => boxOf[input])) {
        // Fusion can lead from a transform's stage through another's and back. No edge closes a loop.
        if (!box[kind].includes(from) && !withUpstream(from).includes(box)) box[kind].push(from);
      }
    }
  });
  const [found, order] = [new Set(), []];
  for (const box of boxes) withUpstream(box, found, order);
  const numbers = (list) => list.map((box) => order.indexOf(box));
  return order.map((box) => ({ ...box, inputs: numbers(box.inputs), sides: numbers(box.sides) }));
}

/** A box is as far as the slowest of its stages. */
function boxState(box, states) {
  const lowest = (ids, edge) =>
    ids.map((id) => states[id]).reduce((a, b) => (b[edge] < a[edge] ? b : a));
  const { output, outputText } = lowest(box.steps, "output");
  const { inputText } = lowest(box.entries, "input");
  const pending = box.steps.reduce((sum, id) => sum + states[id].pending, 0);
  return { output, outputText, inputText, pending };
}

/** Sets `stages`, in the job and in each of its frames, to the boxes and their states. */
function foldJob(job, unfolded) {
  const folded = !unfolded && job.folds.length > 0;
  job.stages = folded
    ? linkFolds(job)
    : job.steps.map((step, id) => ({ ...step, steps: [id], transforms: [{ name: step.label }] }));
  for (const box of job.stages) {
    const names = folded
      ? box.transforms.map(({ name }) => name)
      : [box.label, ...box.members, ...box.holders.map(({ name }) => name)];
    box.blamed = names.includes(job.culprit);
  }
  for (const frame of job.frames) {
    frame.stages = folded ? job.stages.map((box) => boxState(box, frame.steps)) : frame.steps;
  }
}
