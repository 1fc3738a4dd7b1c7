package lowtide.determinism;

/** What the judge cannot see in a run's events. See event::Activity in engine/events/events.h. */
public enum Activity {
  /** The user's code read the clock, and may have acted on the reading. */
  READ_CLOCK,
  /** It used a file, a socket, a process, chance, or a thread that ticks in the background. */
  READ_OUTSIDE
}
