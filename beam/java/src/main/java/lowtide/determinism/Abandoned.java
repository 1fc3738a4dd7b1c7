package lowtide.determinism;

/** Unwinds code whose worker has crashed, or whose run has ended. */
public final class Abandoned extends Error {
  /** Code that catches it so often will never stop. */
  public static final int MOST_CATCHES = 1000;

  private static final long serialVersionUID = 1L;

  public Abandoned() {
    super("the worker has crashed or has lost this bundle", null, false, false);
  }
}
