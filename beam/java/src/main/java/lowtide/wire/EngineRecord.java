package lowtide.wire;

/** As the engine's Record. The pane is null for an element that no trigger has fired. */
public record EngineRecord(
    byte[] key, byte[] value, long timestamp, EngineWindow window, Pane pane) {
  /** The timing is numbered as Beam's PaneInfo numbers it. */
  public record Pane(
      int timing, boolean first, boolean last, long index, long nonSpeculativeIndex) {}

  static final int HAS_TIMESTAMP = 1;
  static final int HAS_WINDOW = 2;
  static final int HAS_PANE = 4;
}
