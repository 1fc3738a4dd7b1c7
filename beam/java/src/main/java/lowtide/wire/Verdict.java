package lowtide.wire;

/** As replay::Verdict. */
public enum Verdict {
  OK,
  WRONG,
  HANG,
  INCONCLUSIVE,
  UNSUPPORTED
}
