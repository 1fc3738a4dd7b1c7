package lowtide.wire;

/** As the engine's Window. A custom window travels whole in the tag. */
public record EngineWindow(long start, long last, byte[] tag) {
  public static final long MINUS_INFINITY = -9223372036854775L;
  public static final long PLUS_INFINITY = 9223372036854775L;
  public static final EngineWindow GLOBAL =
      new EngineWindow(MINUS_INFINITY, 9223371950454775L, new byte[0]);

  boolean isGlobal() {
    return start == GLOBAL.start && last == GLOBAL.last && tag.length == 0;
  }
}
