package lowtide.wire;

/** The same list as in beam/java/native/protocol.h. */
public enum ToJvm {
  REPLY,
  DESCRIBE,
  RUN,
  PROCESS,
  RESUME,
  FINALIZE,
  CLOSE,
  DISCARD,
  MAP_WINDOW,
  MERGE_WINDOWS
}
