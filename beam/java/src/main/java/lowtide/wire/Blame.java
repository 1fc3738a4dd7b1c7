package lowtide.wire;

/** As replay::Blame. The line is 0 if it is not known. */
public record Blame(String transform, String cause, String detail, String file, int line) {}
