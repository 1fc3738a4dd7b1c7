package lowtide.translation;

/** The pipeline needs something that Lowtide lacks. The command exits 5. */
public final class Unsupported extends UnsupportedOperationException {
  private static final long serialVersionUID = 1L;

  private final String transform;

  public Unsupported(String transform, String message) {
    super(message);
    this.transform = transform;
  }

  /** Its full name, or "" if it is not known. */
  public String transform() {
    return transform;
  }
}
